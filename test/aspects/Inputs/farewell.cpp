// An aspect that shows whether it is shut down before its objects are destroyed.
#include <cstdio>
#include <weft/weft.h>

static struct Farewell {
  ~Farewell() { std::puts("destroyed"); }
} farewell;

bool weft_aspect_init(weft_aspect *aspect, weft_error * /*error*/) {
  aspect->shutdown = [](void * /*data*/) { std::puts("shut down"); };
  return true;
}

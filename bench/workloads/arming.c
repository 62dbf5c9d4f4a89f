// Does nothing, or with an argument arms every function and prints how many milliseconds that took.
#include <stdio.h>
#include <time.h>

#ifdef WITH_XRAY
int __xray_patch(void);

static int armAll(void) { return __xray_patch() == 1; }
#else
#include <weft/weft.h>

WEFT_SKIP static void ignore(weft_call *call, void *data) { (void)call, (void)data; }

static int armAll(void) {
  weft_error error;
  return weft_attach(&(weft_advice_spec){.pointcut = "all", .before = ignore}, &error) != NULL;
}
#endif

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

int main(int argc, char **argv) {
  (void)argv;
  if (argc == 1)
    return 0;
  const double start = milliseconds();
  if (!armAll())
    return 1;
  printf("%f\n", milliseconds() - start);
}

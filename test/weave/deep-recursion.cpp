// Recursion that fits without Weft fits with it, on any thread and for any kind of armed call.
// Exceptions, long jumps and backtraces pass from the spare stack to the thread's own.
// DEFINE: %{tree} = %replay --bare --depth 2 | FileCheck %s
// DEFINE: %{all} = %record %t && %{tree} && %record WEFT=trace:dir=%trace,values=all %t \
// DEFINE:   && %{tree} && %record WEFT=trace:dir=%trace,under=work %t
// RUN: %weft_cxx -O2 -pthread %s -o %t && ulimit -Ss 1024 && %t && %{all}
// RUN: %weft_cxx -O2 -pthread -DPASS_THROUGH %s -o %t && %t
// RUN: %weft_cxx -O2 -pthread --weft-light %s -o %t && %record %t && %{tree}
// RUN: %record WEFT=trace:dir=%trace,under=work %t
//
// Under a hard limit the main thread takes a spare stack too.
// RUN: ulimit -s 1024 && %record %t && %{tree}

#include <csetjmp>
#include <cstdlib>
#include <execinfo.h>
#include <pthread.h>
#include <weft/weft.h>

namespace {

constexpr int StackBytes = 1 << 20;
// Each call takes 16 bytes without Weft, so this is most of the stack.
constexpr int Depth = StackBytes / 20;

enum class End { Return, Throw, Jump, Backtrace };

End end;
std::jmp_buf top;
volatile int sink;
void *frames[8 * Depth];

[[gnu::noinline]] void bottom() {
  if (end == End::Throw)
    throw 1;
  if (end == End::Jump)
    std::longjmp(top, 1);
  if (end == End::Backtrace && backtrace(frames, 8 * Depth) < Depth)
    std::abort();
}

[[gnu::noinline]] void descend(int depth) {
  if (depth == 0)
    bottom();
  else
    descend(depth - 1);
  sink = 0;
}

[[gnu::noinline]] void afterwards() { sink = 1; }

} // namespace

[[gnu::noinline]] void *work(void *result) {
  end = End::Throw;
  try {
    descend(Depth);
  } catch (int) {
    end = End::Jump;
  }
  if (setjmp(top) == 0)
    descend(Depth);
  end = End::Backtrace;
  descend(Depth);
  afterwards();
  sink = 0;
  return result;
}

#ifdef PASS_THROUGH
WEFT_SKIP static void passThrough(weft_call *call, void * /*data*/) { weft_proceed(call); }
#endif

WEFT_SKIP int main() {
#ifdef PASS_THROUGH
  const weft_advice_spec spec{.pointcut = "descend", .instead = passThrough};
  if (!weft_attach(&spec, nullptr))
    return 1;
#endif
  work(nullptr);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, StackBytes);
  pthread_t thread;
  return pthread_create(&thread, &attributes, work, nullptr) || pthread_join(thread, nullptr);
}

// CHECK-COUNT-2: {{^}}  afterwards()

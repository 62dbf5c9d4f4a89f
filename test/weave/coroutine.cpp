// Starting a coroutine is a call, and so is each resumption. Destroying it is not.
// DEFINE: %{build} = %weft_cxx -std=c++20 --weft-scope=main,counter,step %s -o %t
// RUN: %{build} -O0 && %record %t && %replay --bare --no-fold | FileCheck %s
// RUN: %{build} -O2 && %record %t && %replay --bare --no-fold | FileCheck %s
// RUN: %{build} -O2 --weft-light && %record %t && %replay --bare --no-fold | FileCheck %s
// RUN: %{build} -O2 -flto=thin -fuse-ld=lld && %record %t && %replay --bare --no-fold | FileCheck %s
// RUN: %{build} -O2 -flto=thin -fuse-ld=lld --weft-light && %record %t && %replay --bare --no-fold | FileCheck %s

#include <coroutine>

static volatile int steps;

struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};

[[gnu::noinline]] void step(int by) { steps = steps + by; }

[[gnu::noinline]] Task counter(int by) {
  for (;;) {
    step(by);
    co_await std::suspend_always{};
  }
}

int main() {
  const Task task = counter(2);
  task.handle.resume();
  task.handle.resume();
  task.handle.destroy();
  return steps != 6;
}

// CHECK:         main() {
// CHECK-COUNT-3: counter() {{[{][[:space:]].*}} step()
// CHECK-NOT:     counter()

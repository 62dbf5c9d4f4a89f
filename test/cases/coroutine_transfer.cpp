// Two C++20 coroutines hand control to each other by symmetric transfer in constant stack space.
// FLAGS: -std=c++20
// EXIT: 0
// CALLS: note_turn 4000
// CALLS: after_rally 1
// PARENT: after_rally main
#include <coroutine>
#include <cstdint>
#include <cstdio>
#include <exception>

static std::coroutine_handle<> players[2];
static volatile std::uintptr_t lowest = UINTPTR_MAX, highest;
static volatile int turns, sink;

struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
  std::coroutine_handle<> handle;
};

struct PassTo : std::suspend_always {
  int next;
  std::coroutine_handle<> await_suspend(std::coroutine_handle<>) noexcept { return players[next]; }
};

extern "C" __attribute__((noinline)) void note_turn() {
  auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  if (here < lowest)
    lowest = here;
  if (here > highest)
    highest = here;
  turns = turns + 1;
}

extern "C" __attribute__((noinline)) void after_rally() { sink = 1; }

static Task player(int other) {
  for (int i = 0; i < 2000; i++) {
    note_turn();
    co_await PassTo{{}, other};
  }
}

int main() {
  players[0] = player(1).handle;
  players[1] = player(0).handle;
  players[0].resume();
  after_rally();
  players[0].destroy();
  players[1].destroy();
  bool flat = highest - lowest < 4096;
  std::printf("turns %d flat %d\n", turns, flat);
  return turns != 4000 || !flat;
}

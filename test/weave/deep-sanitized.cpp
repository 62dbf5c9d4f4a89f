// Under AddressSanitizer, deep recursion fits as it does without Weft. However it ends, the stack
// that it leaves causes no false report, and true errors are still reported.
// REQUIRES: llvm22
// DEFINE: %{fine} = %t 2>&1 | count 0 && %record %t 2>&1 | count 0 \
// DEFINE:   && %record ASAN_OPTIONS=detect_stack_use_after_return=0 %t 2>&1 | count 0
// RUN: %weft_cxx -O1 -fsanitize=address -pthread %s -o %t && ulimit -Ss 256 && %{fine}
// RUN: %record,values=all %t 2>&1 | count 0
// RUN: %record ASAN_OPTIONS=detect_stack_use_after_return=0 not %t overflow 2>&1 | FileCheck %s
// RUN: %weft_cxx -O1 -fsanitize=address -pthread --weft-light %s -o %t && %{fine}
// RUN: ulimit -s 256 && %{fine}
// CHECK: stack-buffer-overflow
// CHECK: 'outer'

#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

constexpr int StackBytes = 256 << 10;
constexpr int Depth = 6000;

enum class End { Return, Throw, Jump, JumpFromHandler, Vfork, Cancel, Exit };

End end;
bool overflows;
sigjmp_buf top;
volatile int sink;
void *volatile escaped;

[[gnu::noinline]] void bottom() {
  if (end == End::Throw)
    throw 1;
  if (end == End::Jump)
    siglongjmp(top, 1);
  if (end == End::JumpFromHandler)
    std::raise(SIGUSR1);
  if (end == End::Vfork) {
    // NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork,bugprone-unsafe-functions)
    if (vfork() == 0)
      _exit(0);
    wait(nullptr);
  }
  if (end == End::Cancel && pthread_cancel(pthread_self()) == 0)
    pthread_testcancel();
  if (end == End::Exit)
    std::exit(0);
}

void descend(int depth);

[[gnu::noinline]] void withRedZones(int depth) {
  char local[8];
  escaped = local;
  descend(depth);
  escaped = nullptr;
}

[[gnu::noinline]] void descend(int depth) {
  if (depth == 0)
    bottom();
  else if (depth % 200 == 0)
    withRedZones(depth - 1);
  else
    descend(depth - 1);
  sink = 0;
}

// Its own frame clears no red zones, so memset finds those that were left behind.
[[gnu::noinline, gnu::no_sanitize_address]] void useStack() {
  char room[StackBytes / 4];
  void *(*volatile fill)(void *, int, std::size_t) = std::memset;
  fill(room, 0, sizeof room);
}

void *endInEveryWay(void *result) {
  char outer[8];
  descend(Depth);
  if (overflows)
    outer[sink + 8] = 1;
  escaped = outer;
  for (const End next : {End::Throw, End::Jump, End::JumpFromHandler, End::Vfork, End::Return}) {
    end = next;
    try {
      if (sigsetjmp(top, 1) == 0)
        descend(Depth);
    } catch (int) {
      sink = 1;
    }
    useStack();
  }
  escaped = nullptr;
  return result;
}

// Only a frame on the thread's own stack points to the block.
void *endForGood(void *result) {
  void *volatile block = end == End::Exit ? std::malloc(1) : nullptr;
  descend(Depth);
  std::free(block);
  return result;
}

void onThread(void *(*work)(void *)) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, StackBytes);
  pthread_t thread;
  if (pthread_create(&thread, &attributes, work, nullptr) != 0 ||
      pthread_join(thread, nullptr) != 0)
    std::abort();
}

} // namespace

int main(int count, char ** /*words*/) {
  overflows = count > 1;
  struct sigaction action = {};
  action.sa_handler = [](int) { siglongjmp(top, 1); };
  action.sa_flags = SA_ONSTACK;
  sigaction(SIGUSR1, &action, nullptr);
  onThread(endInEveryWay);
  endInEveryWay(nullptr);
  end = End::Cancel;
  onThread(endForGood);
  end = End::Return;
  onThread(endInEveryWay);
  end = End::Exit;
  onThread(endForGood);
  return 1;
}

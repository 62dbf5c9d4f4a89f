// Stacks are kept as a tree of addresses, so memory follows the variety of stacks and not the time.
#include "codemap/sample/Samples.h"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <utility>
#include <vector>

#include <dlfcn.h>
#include <link.h>
#include <sched.h>
#include <ucontext.h>
#include <unwind.h>

namespace weft::sample {
namespace {

constexpr std::size_t MaxDepth = 200;
constexpr std::uint32_t MaxNodes = 1 << 21;
constexpr int BucketBits = 16;

struct Node {
  Place address;
  std::uint64_t periods;
  std::uint32_t caller;
  std::uint32_t nextInBucket;
};

// Node 0 is the root. Pages that are never touched take no memory.
Node nodes[MaxNodes];
std::uint32_t buckets[1 << BucketBits];
std::uint32_t nodeCount = 1;
std::uint64_t samples;
// Guards the four above. A thread takes it only with the signal blocked.
std::atomic_flag busy;

struct Code {
  std::uintptr_t start;
  std::size_t size;
};

// Code that rewrites or switches the stack: unwinding through it could follow a wild pointer.
Code unsafeCode[3];
bool wantsWholeStacks;

void lock() {
  while (busy.test_and_set(std::memory_order_acquire))
    sched_yield();
}

void unlock() { busy.clear(std::memory_order_release); }

// Zero if the tree is full.
std::uint32_t calleeOf(std::uint32_t caller, Place address) {
  const std::uint64_t hash = (address ^ (std::uint64_t{caller} << 32)) * 0x9e3779b97f4a7c15;
  std::uint32_t &bucket = buckets[hash >> (64 - BucketBits)];
  for (std::uint32_t index = bucket; index != 0; index = nodes[index].nextInBucket)
    if (nodes[index].address == address && nodes[index].caller == caller)
      return index;
  if (nodeCount == MaxNodes)
    return 0;
  nodes[nodeCount] = {address, 0, caller, bucket};
  return bucket = nodeCount++;
}

void record(std::span<Place> stack, std::uint64_t periods) {
  lock();
  findPlaces(stack);
  std::uint32_t node = 0;
  for (auto address = stack.rbegin(); address != stack.rend(); ++address)
    if (node = calleeOf(node, *address); node == 0)
      break;
  nodes[node].periods += periods;
  ++samples;
  unlock();
}

void clear() {
  std::ranges::fill(buckets, 0);
  nodes[0].periods = 0;
  nodeCount = 1;
}

struct Walk {
  std::uintptr_t interrupted = 0;
  std::size_t depth = 0;
  Place addresses[MaxDepth + 1];
};

_Unwind_Reason_Code addFrame(_Unwind_Context *context, void *data) {
  Walk &walk = *static_cast<Walk *>(data);
  int wasInterrupted = 0;
  const std::uintptr_t resumeAt = _Unwind_GetIPInfo(context, &wasInterrupted);
  // Where the address is known, that is surer than the unwinder's flag.
  if (walk.depth == 0 && walk.interrupted != 0)
    wasInterrupted = resumeAt == walk.interrupted;
  const bool isHandlersOwn = walk.depth == 0 && !wasInterrupted;
  if (isHandlersOwn || resumeAt == 0)
    return _URC_NO_REASON;
  const std::uintptr_t address = wasInterrupted ? resumeAt : resumeAt - 1;
  walk.addresses[walk.depth++] = address;
  const auto holdsAddress = [&](const Code &code) { return address - code.start < code.size; };
  if (walk.depth < MaxDepth && std::ranges::none_of(unsafeCode, holdsAddress))
    return _URC_NO_REASON;
  walk.addresses[walk.depth++] = MissingFrames;
  return _URC_END_OF_STACK;
}

// Zero where only the unwinder can tell.
std::uintptr_t interruptedAddress([[maybe_unused]] const ucontext_t &context) {
#if defined(__x86_64__)
  return context.uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
  return context.uc_mcontext.pc;
#else
  return 0;
#endif
}

// Not inlined, so that a sample of one address needs little of the thread's stack.
[[gnu::noinline]] void recordWholeStack(std::uintptr_t innermost, std::uint64_t periods) {
  Walk walk{.interrupted = innermost};
  _Unwind_Backtrace(addFrame, &walk);
  // The unwinder did not get past the signal's own frame.
  if (walk.depth == 0) {
    walk.addresses[walk.depth++] = innermost;
    walk.addresses[walk.depth++] = MissingFrames;
  }
  record({walk.addresses, walk.depth}, periods);
}

void onSignal(int, siginfo_t *info, void *context) {
  if (info->si_code != SI_TIMER)
    return;
  const int savedErrno = errno;
  // The kernel checks CPU timers once a tick, and counts the periods that went by meanwhile.
  const std::uint64_t periods = 1 + static_cast<std::uint64_t>(info->si_overrun);
  Place address = interruptedAddress(*static_cast<ucontext_t *>(context));
  if (wantsWholeStacks || address == 0)
    recordWholeStack(address, periods);
  else
    record({&address, 1}, periods);
  errno = savedErrno;
}

Code codeOfFunction(const char *name) {
  Dl_info info;
  void *entry = nullptr;
  if (!dladdr1(dlsym(RTLD_DEFAULT, name), &info, &entry, RTLD_DL_SYMENT) || !entry)
    return {};
  return {reinterpret_cast<std::uintptr_t>(info.dli_saddr),
          static_cast<ElfW(Sym) *>(entry)->st_size};
}

void prepareToUnwind() {
  unsafeCode[0] = codeOfFunction("swapcontext");
  unsafeCode[1] = codeOfFunction("setcontext");
  if (dl_find_object unwinder;
      _dl_find_object(reinterpret_cast<void *>(_Unwind_RaiseException), &unwinder) == 0 &&
      *unwinder.dlfo_link_map->l_name) {
    const auto start = reinterpret_cast<std::uintptr_t>(unwinder.dlfo_map_start);
    unsafeCode[2] = {start, reinterpret_cast<std::uintptr_t>(unwinder.dlfo_map_end) - start};
  }
  // The first walk sets the unwinder up, which a handler could not do safely.
  Walk walk;
  _Unwind_Backtrace(addFrame, &walk);
}

struct sigaction currentAction() {
  struct sigaction action{};
  sigaction(SampleSignal, nullptr, &action);
  return action;
}

} // namespace

bool installHandler(bool wholeStacks) {
  if (const auto handler = currentAction().sa_handler; handler != SIG_DFL && handler != SIG_IGN)
    return false;
  wantsWholeStacks = wholeStacks;
  prepareToUnwind();
  keepLoadedFiles();
  struct sigaction action{};
  action.sa_sigaction = onSignal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  // Another handler must not jump out of ours while it holds the lock.
  sigfillset(&action.sa_mask);
  return sigaction(SampleSignal, &action, nullptr) == 0;
}

bool ownsSignal() { return currentAction().sa_sigaction == onSignal; }

void takeSamples(const std::function<void(Stack, std::uint64_t)> &receive) {
  // Allocating under the lock could wait for a thread that is stuck in the handler.
  std::vector<Node> taken;
  sigset_t all, previous;
  sigfillset(&all);
  for (std::size_t needed = 1; taken.empty();) {
    taken.reserve(2 * needed);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    lock();
    needed = nodeCount;
    if (needed <= taken.capacity()) {
      taken.assign(nodes, nodes + needed);
      clear();
    }
    unlock();
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  }

  std::vector<Place> stack;
  for (const Node &innermost : taken) {
    if (innermost.periods == 0)
      continue;
    stack.clear();
    for (const Node *node = &innermost; node != taken.data(); node = &taken[node->caller])
      stack.push_back(node->address);
    receive(stack, innermost.periods);
  }
}

std::uint64_t sampleCount() { return std::atomic_ref(samples).load(); }

void forgetParentsSamples() {
  clear();
  samples = 0;
  unlock();
}

} // namespace weft::sample

#include "runtime/capture/SteadyMemory.h"

#include "runtime/capture/ProcessMemory.h"
#include "runtime/platform/Clock.h"
#include "runtime/platform/Cpu.h"
#include "runtime/platform/Exports.h"
#include "runtime/platform/Imports.h"
#include "runtime/platform/Loader.h"
#include "runtime/platform/Pages.h"
#include "runtime/platform/ServiceThread.h"
#include "runtime/platform/Stacks.h"
#include "runtime/platform/SystemCall.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>

// The end of the main heap, as the C library last moved it.
extern "C" [[gnu::visibility("default")]] void *__curbrk;

namespace weft::platform {
namespace {

using Address = std::uintptr_t;

// The size and the alignment of an arena's heap, with 64-bit pointers.
constexpr Address ArenaHeapBytes = 64 << 20;

// Stored with release, after the four below. A holder counts itself and then reads it, and mprotect
// clears it and then reads the counts.
constinit std::atomic<bool> anyIsSteady;
constinit AddressRange program, mainStack;
constinit bool arenasKeepPages;
constinit const unsigned *threadCount;

constinit std::atomic<bool> hasHadThreads;

// Several, so that threads seldom share one.
struct alignas(CacheLineBytes) Holders {
  std::atomic<std::uint32_t> count;
};
constexpr unsigned HolderBits = 6;
constinit Holders holders[1 << HolderBits];

// The address of each region that has been looked at, plus one if it is an arena's first heap.
constinit std::atomic<Address> knownRegions[512];

// The kernel reads the mask before it finds that the request is none that it knows.
long probe(Address address) {
  return systemCall(SYS_rt_sigprocmask, -1, address, nullptr, sizeof(std::uint64_t));
}

bool isReadable(Address page) { return probe(page) == -EINVAL; }

// As glibc's heap_info starts. An arena lies in its first heap, right after that header.
[[gnu::noinline]] bool startsArena(Address region) {
  struct {
    Address arena, previous, size, accessibleSize;
  } heap{};
  return ProcessMemory().copy(&heap, region, sizeof heap) &&
         heap.arena - region - sizeof heap <= 32 && heap.previous == 0 && heap.size != 0 &&
         heap.size <= heap.accessibleSize && heap.accessibleSize <= ArenaHeapBytes &&
         (heap.size | heap.accessibleSize) % MemoryReader::PageBytes == 0;
}

// An arena is never freed, so only a "no" can go stale.
bool isInArena(Address address) {
  const Address region = address - address % ArenaHeapBytes;
  std::atomic<Address> &entry = knownRegions[region / ArenaHeapBytes % std::size(knownRegions)];
  Address known = entry.load(std::memory_order_relaxed);
  if ((known | 1) != (region | 1))
    entry.store(known = region + startsArena(region), std::memory_order_relaxed);
  return known != region;
}

// A thread still frees memory after the C library has stopped counting it, so one sighting is final.
bool isOnlyThread() {
  if (hasHadThreads.load(std::memory_order_relaxed))
    return false;
  if (threadCount && __atomic_load_n(threadCount, __ATOMIC_RELAXED) == 1 + hiddenServiceCount())
    return true;
  hasHadThreads.store(true, std::memory_order_relaxed);
  return false;
}

bool isSteady(Address address) {
  if (program.holds(address) || mainStack.holds(address))
    return true;
  const auto heapEnd = reinterpret_cast<Address>(__atomic_load_n(&__curbrk, __ATOMIC_RELAXED));
  if (address >= program.end && address < heapEnd)
    return isOnlyThread();
  return arenasKeepPages && isInArena(address);
}

void beforeHiding(const void *pages, std::size_t size) {
  const auto first = reinterpret_cast<Address>(pages);
  if (!isSteady(first) && !isSteady(first + size - 1))
    return;
  anyIsSteady = false;
  // A holder that a long jump or a fork has left behind never releases, so the wait has an end.
  static constinit std::atomic<int> napsLeft = 1000;
  for (const Holders &each : holders)
    while (each.count != 0 && napsLeft > 0) {
      --napsLeft;
      sleepNs(1'000'000);
    }
}

int protect(void *pages, std::size_t size, int access) {
  if ((access & PROT_READ) == 0)
    beforeHiding(pages, size);
  return original<mprotect>(pages, size, access);
}

int protectWithKey(void *pages, std::size_t size, int access, int key) {
  beforeHiding(pages, size);
  return original<pkey_mprotect>(pages, size, access, key);
}

// An emulator may check a system call's arguments in another order, and Valgrind, which hides the
// vDSO, would report the reads. With tagged memory, one byte of a page says nothing of the next.
bool probeCanBeTrusted() {
  const std::uint64_t mask = 0;
  return getauxval(AT_SYSINFO_EHDR) != 0 &&
         systemCall(SYS_prctl, PR_GET_TAGGED_ADDR_CTRL, 0UL, 0UL, 0UL, 0UL) <= 0 &&
         isReadable(reinterpret_cast<Address>(&mask)) && probe(sizeof mask) == -EFAULT;
}

// glibc exports it for debuggers.
const unsigned *findThreadCount() {
  const ExportTable libc = exportTableAt(gnu_get_libc_version());
  return reinterpret_cast<const unsigned *>(libc.find(ExportName("__nptl_nthreads")));
}

void findSteadyMemory() {
  dl_find_object found;
  if (!probeCanBeTrusted() ||
      _dl_find_object(reinterpret_cast<void *>(getauxval(AT_ENTRY)), &found) != 0)
    return;
  program = {reinterpret_cast<Address>(found.dlfo_map_start),
             reinterpret_cast<Address>(found.dlfo_map_end)};
  // A static or a sanitized program has its own mprotect, whose calls cannot be watched.
  if (program.holds(reinterpret_cast<Address>(original<mprotect>)))
    return;
  // The program's name is the last thing on the stack.
  mainStack = {getauxval(AT_EXECFN) - Address{MaxStackBytes}, getauxval(AT_EXECFN)};
  // Otherwise glibc shrinks an arena's heap by hiding its pages, and not just by emptying them.
  arenasKeepPages = sizeof(Address) == 8 && getauxval(AT_SECURE) == 0 && mayOvercommit();
  threadCount = findThreadCount();
  anyIsSteady.store(true, std::memory_order_release);
}

} // namespace

void prepareSteadyMemory() {
  static constinit bool hasLooked;
  if (!std::exchange(hasLooked, true))
    findSteadyMemory();
  const Redirection redirections[] = {redirection<mprotect>("mprotect", protect),
                                      redirection<pkey_mprotect>("pkey_mprotect", protectWithKey)};
  if (anyIsSteady)
    forEachBinary([&](const dl_phdr_info &binary) {
      redirectImports(binary, redirections);
      return true;
    });
}

bool SteadyPages::hold(Address page) {
  if (!anyIsSteady.load(std::memory_order_acquire) || !isSteady(page))
    return false;
  const bool isFirst = !holders_;
  if (isFirst) {
    const auto thread = reinterpret_cast<std::uint64_t>(__builtin_thread_pointer());
    holders_ = &holders[thread * 0x9e3779b97f4a7c15 >> (64 - HolderBits)].count;
    ++*holders_;
  }
  // A signal handler may have run as the system call returned.
  if (isReadable(page) && anyIsSteady && isSteady(page))
    return true;
  if (isFirst)
    release();
  return false;
}

void SteadyPages::release() {
  if (holders_)
    std::exchange(holders_, nullptr)->fetch_sub(1, std::memory_order_release);
}

} // namespace weft::platform

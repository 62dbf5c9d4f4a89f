#include "runtime/capture/ProcessMemory.h"

#include "runtime/platform/Loader.h"
#include "runtime/platform/SystemCall.h"
#include "runtime/platform/Threads.h"
#include "runtime/support/RuntimeScope.h"

#include <atomic>
#include <fcntl.h>
#include <sys/uio.h>

namespace weft::platform {
namespace {

// By a seccomp filter or an emulator. It orders nothing.
constinit std::atomic<bool> readingIsRefused;

// Writing from a bad address fails too. The pipe lasts only for this call, in which no signal
// handler runs, so the program has no descriptor of ours to close or to replace.
[[gnu::cold]] std::size_t copyThroughPipe(std::span<const MemoryCopy> copies) {
  const RuntimeScope scope;
  int ends[2];
  if (systemCall(SYS_pipe2, ends, O_CLOEXEC | O_NONBLOCK) != 0)
    return 0;
  std::size_t count = 0;
  for (const auto &[to, from, size] : copies) {
    if (systemCall(SYS_write, ends[1], from, size) != static_cast<long>(size) ||
        systemCall(SYS_read, ends[0], to, size) != static_cast<long>(size))
      break;
    ++count;
  }
  for (const int end : ends)
    systemCall(SYS_close, end);
  return count;
}

} // namespace

std::size_t ProcessMemory::copy(std::span<const MemoryCopy> copies) {
  if (readingIsRefused.load(std::memory_order_relaxed))
    return copyThroughPipe(copies);
  // By the thread's id, because the process's own names a main thread that may have ended.
  if (thread_ == 0)
    thread_ = threadId();
  iovec targets[MaxCopies], sources[MaxCopies];
  for (std::size_t index = 0; index < copies.size(); ++index) {
    targets[index] = {copies[index].to, copies[index].size};
    sources[index] = {reinterpret_cast<void *>(copies[index].from), copies[index].size};
  }
  long bytes = systemCall(SYS_process_vm_readv, thread_, targets, copies.size(), sources,
                          copies.size(), 0UL);
  if (bytes < 0 && bytes != -EFAULT) {
    readingIsRefused.store(bytes != -ENOMEM && bytes != -ESRCH, std::memory_order_relaxed);
    return copyThroughPipe(copies);
  }
  std::size_t count = 0;
  while (count < copies.size() && (bytes -= static_cast<long>(copies[count].size)) >= 0)
    ++count;
  return count;
}

BinaryConstants constantsOfBinaryAt(const void *address) {
  BinaryConstants found;
  const dl_phdr_info binary = binaryAt(address);
  for (const auto &segment : segmentsOf(binary)) {
    const std::uintptr_t start = binary.dlpi_addr + segment.p_vaddr;
    const AddressRange range{start, start + segment.p_memsz};
    if (segment.p_type == PT_LOAD && range.holds(reinterpret_cast<std::uintptr_t>(address)))
      found.literals = range;
    else if (segment.p_type == PT_GNU_RELRO)
      found.vtables = range;
  }
  return found;
}

} // namespace weft::platform

#include "runtime/capture/ProcessMemory.h"

#include "runtime/platform/Loader.h"
#include "runtime/platform/SystemCall.h"
#include "runtime/platform/Threads.h"

#include <sys/uio.h>

namespace weft::platform {

bool ProcessMemory::copy(void *to, std::uintptr_t from, std::size_t size) {
  // By the thread's id, because the process's own names a main thread that may have ended.
  if (thread_ == 0)
    thread_ = threadId();
  const iovec target{to, size}, source{reinterpret_cast<void *>(from), size};
  return systemCall(SYS_process_vm_readv, thread_, &target, 1UL, &source, 1UL, 0UL) ==
         static_cast<long>(size);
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

#include "runtime/platform/Memory.h"

#include "runtime/platform/SystemCall.h"
#include "runtime/platform/Threads.h"

#include <link.h>
#include <span>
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
  struct Search {
    std::uintptr_t address;
    BinaryConstants found;
  } search{reinterpret_cast<std::uintptr_t>(address), {}};
  dl_iterate_phdr(
      [](dl_phdr_info *binary, std::size_t, void *pointer) {
        auto &search = *static_cast<Search *>(pointer);
        search.found = {};
        for (const auto &segment : std::span(binary->dlpi_phdr, binary->dlpi_phnum)) {
          const std::uintptr_t start = binary->dlpi_addr + segment.p_vaddr;
          const AddressRange range{start, start + segment.p_memsz};
          if (segment.p_type == PT_LOAD && range.holds(search.address))
            search.found.literals = range;
          else if (segment.p_type == PT_GNU_RELRO)
            search.found.vtables = range;
        }
        return search.found.literals.end != 0 ? 1 : 0;
      },
      &search);
  return search.found.literals.end != 0 ? search.found : BinaryConstants{};
}

} // namespace weft::platform

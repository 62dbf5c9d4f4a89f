// Debian has no C++ library for musl, so the C++ cases link the one for glibc. It needs these.
#define _GNU_SOURCE
#include <link.h>
#include <stdlib.h>

// NOLINTBEGIN(bugprone-reserved-identifier)
char __libc_single_threaded;

unsigned arc4random(void) { abort(); }

#ifndef __GLIBC__
struct Found {
  size_t flags, begin, end, map, unwindTable;
};

static int describe(struct dl_phdr_info *binary, size_t size, void *pointer) {
  struct Found *found = pointer;
  int holds = 0;
  for (int index = 0; index < binary->dlpi_phnum; index++) {
    const ElfW(Phdr) *segment = &binary->dlpi_phdr[index];
    const size_t start = binary->dlpi_addr + segment->p_vaddr;
    holds |= segment->p_type == PT_LOAD && found->begin - start < segment->p_memsz;
    if (segment->p_type == PT_GNU_EH_FRAME)
      found->unwindTable = start;
  }
  return holds;
}

int _dl_find_object(void *address, struct Found *found) {
  found->begin = (size_t)address;
  return dl_iterate_phdr(describe, found) ? 0 : -1;
}
#endif
// NOLINTEND(bugprone-reserved-identifier)

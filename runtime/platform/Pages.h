// Memory straight from the kernel. Each function that returns an address returns null on failure.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weft::platform {

std::size_t pageBytes();
// Whether pages that are mapped and never used cost the system nothing.
bool mayOvercommit();

// Zero-filled.
void *mapPages(std::size_t size);
// Zero-filled, and zero again in a forked child, however it was forked.
void *mapPagesWipedOnFork(std::size_t size);
// Zero-filled, and just below `address` if that is free. Null if it would be further off than `reach`.
void *mapPagesNear(std::uintptr_t address, std::size_t size, std::size_t reach);
void *remapPages(void *pages, std::size_t oldSize, std::size_t newSize);
void unmapPages(void *pages, std::size_t size);

// Says that `writes` places from `first` to `last` are about to be written. If that is most pages,
// they are faulted in at once, which is several times quicker.
void expectWrites(const void *first, const void *last, std::size_t writes);

// Writes reach the file even if the process is killed. The offset must start a page.
void *mapFile(int descriptor, std::uint64_t offset, std::size_t size);
// Moves and lengthens a mapped page of a file, which maps more of the file with no descriptor. The
// result does not count against a program's limit on locked memory.
void *extendFileMapping(void *page, std::size_t size);
// Puts private memory in the place of a file's, so that writes no longer reach the file.
void detachFromFile(void *mapping, std::size_t size);

} // namespace weft::platform

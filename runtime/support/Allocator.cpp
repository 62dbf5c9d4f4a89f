// Small blocks come in powers of two from slabs, and go back to a list for their size. Large ones
// are mapped one by one.
#include "runtime/support/Allocator.h"

#include "runtime/platform/Pages.h"
#include "runtime/support/RuntimeScope.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace weft {
namespace {

constexpr std::size_t MinSmallBytes = 32;
constexpr std::size_t MaxSmallBytes = 16 << 10;
constexpr std::size_t SlabBytes = 64 << 10;

struct FreeBlock {
  FreeBlock *next;
};

struct SizeClass {
  FreeBlock *free;
  char *unused;
  char *slabEnd;
};

constinit SizeClass classes[std::bit_width(MaxSmallBytes)] = {};

void forgetFreeBlocks() { std::ranges::fill(classes, SizeClass{}); }
constinit Mutex mutex(forgetFreeBlocks);

unsigned classOf(std::size_t size) { return std::bit_width(std::max(size, MinSmallBytes) - 1); }

void *allocateSmall(std::size_t size) {
  const Lock lock(mutex);
  SizeClass &sizeClass = classes[classOf(size)];
  if (sizeClass.free)
    return std::exchange(sizeClass.free, sizeClass.free->next);
  if (sizeClass.unused == sizeClass.slabEnd) {
    auto *const slab = static_cast<char *>(platform::mapPages(SlabBytes));
    if (!slab)
      return nullptr;
    sizeClass.unused = slab;
    sizeClass.slabEnd = slab + SlabBytes;
  }
  return std::exchange(sizeClass.unused, sizeClass.unused + (std::size_t{1} << classOf(size)));
}

} // namespace

void *resizeMemory(void *block, std::size_t oldSize, std::size_t newSize) {
  const RuntimeScope scope;
  if (block && oldSize > MaxSmallBytes && newSize > MaxSmallBytes)
    return platform::remapPages(block, oldSize, newSize);
  void *const moved =
      newSize > MaxSmallBytes ? platform::mapPages(newSize) : allocateSmall(newSize);
  if (moved && block) {
    std::memcpy(moved, block, std::min(oldSize, newSize));
    releaseMemory(block, oldSize);
  }
  return moved;
}

void releaseMemory(void *block, std::size_t size) {
  if (!block)
    return;
  if (size > MaxSmallBytes)
    return platform::unmapPages(block, size);
  const RuntimeScope scope;
  const Lock lock(mutex);
  FreeBlock *&free = classes[classOf(size)].free;
  free = new (block) FreeBlock{free};
}

const char *keepText(std::string_view text) {
  auto *const copy = static_cast<char *>(resizeMemory(nullptr, 0, text.size() + 1));
  if (copy)
    *std::copy(text.begin(), text.end(), copy) = '\0';
  return copy;
}

void restartAllocator() {
  new (&mutex) Mutex(forgetFreeBlocks);
  forgetFreeBlocks();
}

} // namespace weft

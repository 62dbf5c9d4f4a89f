#include "runtime/capture/MemoryReader.h"

#include <algorithm>
#include <utility>

namespace weft {

std::size_t MemoryReader::distanceFromCompleteObject(std::uintptr_t object) {
  constexpr std::intptr_t LargestObject = std::intptr_t{1} << 30;
  std::uintptr_t vtable = 0;
  std::intptr_t offsetToTop = 0;
  const bool isSound = read(vtable, object) && read(offsetToTop, vtable - 2 * sizeof(void *)) &&
                       offsetToTop <= 0 && offsetToTop > -LargestObject;
  return isSound ? -offsetToTop : 0;
}

void MemoryReader::releasePages() {
  if (std::exchange(pagesHeld_, 0) == 0)
    return;
  heldPages_ = {};
  view_ = {};
  source_.releasePages();
}

std::size_t MemoryReader::readElsewhere(void *to, std::uintptr_t from, std::size_t size) {
  std::size_t done = 0;
  while (done < size) {
    void *const out = static_cast<char *>(to) + done;
    const std::uintptr_t next = from + done;
    const std::size_t inPage = std::min(size - done, PageBytes - next % PageBytes);
    if (view_.range.holds(next) || lookDirectly(next) ||
        (inPage <= WindowBytes && lookThroughWindow(next)))
      done += copyFromView(out, next, std::min(size - done, view_.range.end - next));
    else if (inPage > WindowBytes && source_.copy(out, next, inPage))
      done += inPage;
    else
      break;
  }
  return done;
}

bool MemoryReader::lookDirectly(std::uintptr_t address) {
  for (const AddressRange *range : {&stack, &object, &constants.literals, &constants.vtables})
    if (range->holds(address)) {
      view_ = {*range};
      return true;
    }
  const std::uintptr_t page = address - address % PageBytes;
  if (page == 0 || windows_[0].range.holds(address) || windows_[1].range.holds(address))
    return false;
  if (std::ranges::count(heldPages_, page) == 0) {
    if (!source_.holdPage(page))
      return false;
    heldPages_[pagesHeld_++ % heldPages_.size()] = page;
  }
  view_ = {{page, page + PageBytes}};
  return true;
}

bool MemoryReader::lookThroughWindow(std::uintptr_t address) {
  if (address < PageBytes)
    return false;
  if (!windows_[lastUsed_].range.holds(address))
    lastUsed_ ^= 1;
  Window &window = windows_[lastUsed_];
  if (!window.range.holds(address)) {
    const std::size_t size = std::min(WindowBytes, PageBytes - address % PageBytes);
    const bool isCopied = source_.copy(window.bytes.data(), address, size);
    window.range = {address, isCopied ? address + size : address};
  }
  view_ = {window.range, reinterpret_cast<std::uintptr_t>(&window.bytes) - window.range.begin};
  return window.range.holds(address);
}

} // namespace weft

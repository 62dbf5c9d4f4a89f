#include "runtime/capture/MemoryReader.h"

#include <algorithm>

namespace weft {

std::size_t MemoryReader::distanceFromCompleteObject(std::uintptr_t object) {
  constexpr std::intptr_t LargestObject = std::intptr_t{1} << 30;
  std::uintptr_t vtable = 0;
  std::intptr_t offsetToTop = 0;
  const bool isSound = read(vtable, object) && read(offsetToTop, vtable - 2 * sizeof(void *)) &&
                       offsetToTop <= 0 && offsetToTop > -LargestObject;
  return isSound ? -offsetToTop : 0;
}

bool MemoryReader::fetch() {
  if (fetched_ == used_)
    return false;
  fill(std::span(windows_).subspan(fetched_, used_ - fetched_));
  fetched_ = used_;
  return true;
}

void MemoryReader::fill(std::span<Window> windows) {
  std::array<MemoryCopy, MemorySource::MaxCopies> copies;
  std::ranges::transform(windows, copies.begin(), [](Window &window) {
    window.isReadable = true;
    return MemoryCopy{&window.bytes, window.range.begin, window.range.end - window.range.begin};
  });
  for (std::size_t next = 0; next < windows.size(); ++next) {
    next += source_.copy(std::span(copies).subspan(next, windows.size() - next));
    if (next < windows.size())
      windows[next].isReadable = false;
  }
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
    else if (const MemoryCopy whole{out, next, inPage};
             inPage > WindowBytes && stopDeferring() && source_.copy({&whole, 1}) == 1)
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
  return false;
}

bool MemoryReader::lookThroughWindow(std::uintptr_t address) {
  if (address < PageBytes)
    return false;
  std::size_t index = 0;
  while (index < used_ && !windows_[index].range.holds(address))
    ++index;
  if (index == used_) {
    const bool isFull = used_ == windows_.size();
    if (isFull && !stopDeferring())
      return false;
    index = isFull ? oldest_++ % windows_.size() : used_++;
    const std::size_t size = std::min(WindowBytes, PageBytes - address % PageBytes);
    windows_[index].range = {address, address + size};
    if (!defers_) {
      view_ = {};
      fill({&windows_[index], 1});
      fetched_ = used_;
    }
  }
  const Window &window = windows_[index];
  if (index >= fetched_ || !window.isReadable)
    return false;
  view_ = {window.range, reinterpret_cast<std::uintptr_t>(&window.bytes) - window.range.begin};
  return true;
}

} // namespace weft

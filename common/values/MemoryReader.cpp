#include "common/values/MemoryReader.h"

#include <algorithm>
#include <utility>

namespace weft {
namespace {

// Not memcpy, which sanitizers replace: they would report padding, poisoned bytes and races.
__attribute__((no_sanitize("address", "thread"))) std::size_t copyUnseen(void *to, const void *from,
                                                                         std::size_t size) {
  using Word [[gnu::may_alias, gnu::aligned(1)]] = std::uint64_t;
  auto *out = static_cast<std::uint8_t *>(to);
  const auto *in = static_cast<const volatile std::uint8_t *>(from);
  std::size_t done = 0;
  for (; done + sizeof(Word) <= size; done += sizeof(Word))
    *reinterpret_cast<Word *>(out + done) = *reinterpret_cast<const volatile Word *>(in + done);
  for (; done < size; ++done)
    out[done] = in[done];
  return size;
}

} // namespace

std::size_t MemoryReader::read(void *to, std::uintptr_t from, std::size_t size) {
  std::size_t done = 0;
  while (done < size) {
    const std::size_t some = readSome(static_cast<char *>(to) + done, from + done, size - done);
    if (some == 0)
      break;
    done += some;
  }
  return done;
}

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
  source_.releasePages();
}

std::size_t MemoryReader::readSome(void *to, std::uintptr_t from, std::size_t size) {
  const auto copyUpTo = [&](std::uintptr_t end) {
    return copyUnseen(to, reinterpret_cast<void *>(from), std::min(size, end - from));
  };
  for (const AddressRange *range : {&stack, &object, &constants.literals, &constants.vtables})
    if (range->holds(from))
      return copyUpTo(range->end);
  const std::uintptr_t page = from - from % PageBytes;
  if (page == 0)
    return 0;
  const bool isCopied = windows_[0].range.holds(from) || windows_[1].range.holds(from);
  return !isCopied && holdPage(page) ? copyUpTo(page + PageBytes) : copySome(to, from, size);
}

bool MemoryReader::holdPage(std::uintptr_t page) {
  if (std::ranges::count(heldPages_, page) != 0)
    return true;
  if (!source_.holdPage(page))
    return false;
  heldPages_[pagesHeld_++ % heldPages_.size()] = page;
  return true;
}

std::size_t MemoryReader::copySome(void *to, std::uintptr_t from, std::size_t size) {
  if (!windows_[lastUsed_].range.holds(from))
    lastUsed_ ^= 1;
  Window &window = windows_[lastUsed_];
  if (!window.range.holds(from)) {
    const std::size_t inPage = PageBytes - from % PageBytes;
    if (size > window.bytes.size())
      return source_.copy(to, from, std::min(size, inPage)) ? std::min(size, inPage) : 0;
    const std::size_t wanted = std::min(window.bytes.size(), inPage);
    window.range = {from, source_.copy(window.bytes.data(), from, wanted) ? from + wanted : from};
    if (!window.range.holds(from))
      return 0;
  }
  return copyUnseen(to, &window.bytes[from - window.range.begin],
                    std::min(size, window.range.end - from));
}

} // namespace weft

// A pointer for each function id, which any thread reads and sets with no lock.
#pragma once

#include "common/format/Format.h"
#include "runtime/support/Allocator.h"

namespace weft {

template <class T> class ByFunction {
public:
  T *find(std::uint32_t id) const {
    const Page *const page = pages_[id / PageSize].load(std::memory_order_acquire);
    return page ? page->items[id % PageSize].load(std::memory_order_acquire) : nullptr;
  }

  // Returns the item that the function has now: this one, or one that came first. Null if memory
  // ran out.
  T *add(std::uint32_t id, T *item) {
    std::atomic<Page *> &place = pages_[id / PageSize];
    Page *page = place;
    if (!page) {
      Page *const fresh = create<Page>();
      if (!fresh)
        return nullptr;
      if (place.compare_exchange_strong(page, fresh))
        page = fresh;
      else
        destroy(fresh);
    }
    T *first = nullptr;
    return page->items[id % PageSize].compare_exchange_strong(first, item) ? item : first;
  }

  // No other thread may be using the items of these functions.
  void destroyItems(std::uint32_t firstId, std::size_t count) {
    for (std::uint32_t id = firstId; id - firstId < count; ++id)
      if (find(id))
        destroy(const_cast<std::remove_const_t<T> *>(
            pages_[id / PageSize].load()->items[id % PageSize].exchange(nullptr)));
  }

private:
  static constexpr std::size_t PageSize = 8192;

  struct Page {
    std::atomic<T *> items[PageSize];
  };

  std::atomic<Page *> pages_[format::MaxFunctionId / PageSize + 1] = {};
};

} // namespace weft

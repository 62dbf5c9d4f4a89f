// A growable array for code that may neither throw nor link the C++ library.
#pragma once

#include "common/support/Memory.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>

namespace weft {

// When memory runs out the addition is dropped and failed() turns true for good, so a caller can
// add many times and check once. Elements are moved as bytes and never destroyed.
template <class T> class Array {
  static_assert(std::is_trivially_copyable_v<T>);

public:
  constexpr Array() = default;
  Array(Array &&other) noexcept { swap(other); }
  Array &operator=(Array &&other) noexcept {
    swap(other);
    return *this;
  }
  ~Array() { releaseMemory(static_cast<void *>(items_), capacity_ * ItemBytes); }

  T *data() const { return items_; }
  T *begin() const { return items_; }
  T *end() const { return items_ + size_; }
  T &back() const { return items_[size_ - 1]; }
  T &operator[](std::size_t index) const { return items_[index]; }
  std::span<T> span() const { return {items_, size_}; }
  std::size_t size() const { return size_; }
  std::size_t capacity() const { return capacity_; }
  bool empty() const { return size_ == 0; }
  bool failed() const { return failed_; }

  // Makes room for `count` more elements, after end().
  bool reserveMore(std::size_t count) { return count <= capacity_ - size_ || grow(size_ + count); }

  bool push(T item) {
    if (!reserveMore(1))
      return false;
    items_[size_++] = item;
    return true;
  }

  bool append(std::span<const T> items) {
    if (!reserveMore(items.size()))
      return false;
    std::copy(items.begin(), items.end(), end());
    size_ += items.size();
    return true;
  }

  // New elements hold whatever was in memory, so they can be written before or after this.
  bool resize(std::size_t size) {
    if (size > capacity_ && !grow(size))
      return false;
    size_ = size;
    return true;
  }

  // These keep the order of the rest.
  void erase(T *first, T *last) { size_ = std::copy(last, end(), first) - items_; }
  void dropFirst(std::size_t count) { erase(items_, items_ + count); }
  template <class Test> void eraseIf(Test test) {
    size_ = std::remove_if(begin(), end(), test) - items_;
  }

  void pop() { --size_; }
  void clear() { size_ = 0; }

private:
  static constexpr std::size_t ItemBytes = sizeof(T[1]);

  [[gnu::noinline]] bool grow(std::size_t wanted) {
    const std::size_t capacity = std::max({wanted, capacity_ * 2, std::size_t{8}});
    void *items =
        resizeMemory(static_cast<void *>(items_), capacity_ * ItemBytes, capacity * ItemBytes);
    if (!items) {
      failed_ = true;
      return false;
    }
    items_ = static_cast<T *>(items);
    capacity_ = capacity;
    return true;
  }

  void swap(Array &other) noexcept {
    std::swap(items_, other.items_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    std::swap(failed_, other.failed_);
  }

  T *items_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
  bool failed_ = false;
};

} // namespace weft

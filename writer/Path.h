// Builds paths without the C library.
#pragma once

#include "runtime/platform/Files.h"

#include <charconv>

namespace weft::writer {

// Text beyond a path's limit is dropped, and opening the result then fails.
class Path {
public:
  template <class... Parts> explicit Path(const Parts &...parts) { (add(parts), ...); }

  const char *text() const { return text_; }
  std::span<const std::uint8_t> bytes() const {
    return {reinterpret_cast<const std::uint8_t *>(text_), size_ + 1};
  }
  std::string_view name() const {
    std::size_t start = size_;
    while (start > 0 && text_[start - 1] != '/')
      --start;
    return {text_ + start, size_ - start};
  }

private:
  void add(char character) {
    if (size_ + 1 < sizeof text_)
      text_[size_++] = character;
  }
  void add(const char *text) {
    for (; *text && size_ + 1 < sizeof text_; ++text)
      add(*text);
  }
  void add(std::string_view text) {
    for (const char character : text)
      add(character);
  }
  void add(const Path &path) { add(path.text_); }
  void add(std::uint32_t number) {
    char digits[10];
    add({digits, std::to_chars(digits, std::end(digits), number).ptr});
  }

  char text_[platform::MaxPathBytes + 1] = {};
  std::size_t size_ = 0;
};

} // namespace weft::writer

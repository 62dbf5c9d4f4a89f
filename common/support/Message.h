// A line of text for the user, built without allocating.
#pragma once

#include <cstddef>
#include <string_view>

namespace weft {

// Text past the capacity is dropped. Control characters become '?', because messages quote what
// users typed and go to terminals.
class Message {
public:
  static constexpr std::size_t Capacity = 1024;

  [[gnu::format(printf, 2, 3)]] Message &add(const char *format, ...);
  Message &addText(std::string_view text);

  // Adds the text and returns false, so that a failing function can end in `return error.fail(...)`.
  [[gnu::format(printf, 2, 3)]] bool fail(const char *format, ...);

  void clear() { text_[size_ = 0] = '\0'; }
  bool empty() const { return size_ == 0; }
  const char *text() const { return text_; }

private:
  char text_[Capacity] = {};
  std::size_t size_ = 0;
};

} // namespace weft

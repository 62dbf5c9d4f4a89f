// Marks, counters and spans in C++. <weft/weft.hpp> includes this; docs/events.md is the guide.
#pragma once

#include <weft/weft.h>

#include <string>

namespace weft {

inline void mark(const char *text) { weft_mark(text); }
inline void mark(const std::string &text) { weft_mark(text.c_str()); }

template <class Number> void counter(const char *name, Number value) {
  weft_counter(name, static_cast<double>(value));
}

// A span that lasts as long as this object.
class Span {
public:
  // The name is not copied, and must last as long.
  [[nodiscard]] explicit Span(const char *name) : name_(name) { weft_begin_span(name_); }
  [[nodiscard]] explicit Span(std::string name) : copy_(std::move(name)), name_(copy_.c_str()) {
    weft_begin_span(name_);
  }
  Span(const Span &) = delete;
  Span &operator=(const Span &) = delete;
  ~Span() { weft_end_span(name_); }

private:
  std::string copy_;
  const char *name_;
};

} // namespace weft

#include "common/support/Message.h"

#include <cstdarg>
#include <cstdio>

namespace weft {
namespace {

[[gnu::format(printf, 2, 0)]] void addFormatted(Message &message, const char *format,
                                                std::va_list arguments) {
  char text[Message::Capacity];
  std::vsnprintf(text, sizeof text, format, arguments);
  message.addText(text);
}

} // namespace

Message &Message::addText(std::string_view text) {
  for (const char character : text) {
    if (size_ + 1 == Capacity)
      break;
    const bool isControl = static_cast<unsigned char>(character) < ' ' || character == '\x7f';
    text_[size_++] = isControl ? '?' : character;
  }
  text_[size_] = '\0';
  return *this;
}

Message &Message::add(const char *format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  addFormatted(*this, format, arguments);
  va_end(arguments);
  return *this;
}

bool Message::fail(const char *format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  addFormatted(*this, format, arguments);
  va_end(arguments);
  return false;
}

} // namespace weft

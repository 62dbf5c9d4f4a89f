// Show a type of your own as text wherever Weft records values. docs/values.md is the guide.
//
//   static weft::Formatter<Money> showMoney([](const Money &money) { return money.text(); });
#pragma once

#include <weft/formatter.h>

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>

namespace weft {

// Applies until it is destroyed.
template <class T> class Formatter {
  static_assert(std::is_class_v<T> || std::is_union_v<T>, "formatters are for classes and unions");

public:
  // `toText` takes a const T & and returns anything that makes a std::string. Calls that it makes
  // are not hooked.
  template <class ToText>
  explicit Formatter(ToText toText)
      : toText_(
            [toText = std::move(toText)](const T &object) { return std::string(toText(object)); }),
        handle_(weft_add_formatter(typeName().c_str(), sizeof(T), format, this, nullptr)) {}
  Formatter(const Formatter &) = delete;
  Formatter &operator=(const Formatter &) = delete;
  ~Formatter() { weft_remove_formatter(handle_); }

private:
  template <class U> static const char *spellWithType() { return __PRETTY_FUNCTION__; }

  // Clang ends that text with "U = NAME]", and GCC has "U = NAME; T = NAME]".
  static std::string typeName() {
    std::string_view text = spellWithType<T>();
    text.remove_prefix(text.find("U = ") + 4);
    return std::string(text.substr(0, std::min(text.find("; T = "), text.size() - 1)));
  }

  std::string textOf(const T &object) const noexcept {
#ifdef __cpp_exceptions
    try {
      return toText_(object);
    } catch (...) {
      return "<threw>";
    }
#else
    return toText_(object);
#endif
  }

  static size_t format(const void *object, char *out, size_t room, void *self) {
    const std::string text =
        static_cast<Formatter *>(self)->textOf(*static_cast<const T *>(object));
    out[text.copy(out, room - 1)] = '\0';
    return text.size();
  }

  std::function<std::string(const T &)> toText_;
  weft_formatter *handle_;
};

} // namespace weft

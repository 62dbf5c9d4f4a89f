#include "tools/cli/Text.h"

#include <algorithm>
#include <clocale>
#include <cstring>
#include <cwchar>
#include <cwctype>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace weft::cli {
namespace {

// Traces hold UTF-8 whatever the user's locale is.
class Utf8Locale {
public:
  Utf8Locale() : previous_(uselocale(utf8())) {}
  ~Utf8Locale() { uselocale(previous_); }

private:
  static locale_t utf8() {
    static locale_t locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return locale;
  }

  locale_t previous_;
};

bool isPrintableAscii(char character) { return character >= ' ' && character <= '~'; }

} // namespace

std::string jsonString(std::string_view text) {
  if (std::ranges::all_of(text,
                          [](char c) { return isPrintableAscii(c) && c != '"' && c != '\\'; }))
    return fmt::format("\"{}\"", text);
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string terminalText(std::string_view text) {
  if (std::ranges::all_of(text, isPrintableAscii))
    return std::string(text);
  const Utf8Locale locale;
  std::string safe;
  while (!text.empty()) {
    std::mbstate_t state{};
    wchar_t character = 0;
    std::size_t size = std::mbrtowc(&character, text.data(), text.size(), &state);
    if (size != 0 && size <= text.size() && std::iswprint(character)) {
      safe.append(text, 0, size);
    } else {
      size = 1;
      safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    }
    text.remove_prefix(size);
  }
  return safe;
}

std::string csvField(std::string_view text) {
  std::string field = terminalText(text);
  if (const std::size_t first = field.find_first_not_of(' ');
      first != std::string::npos && std::strchr("=+-@", field[first]))
    field.insert(0, "'");
  // Some spreadsheets split at semicolons.
  if (field.find_first_of(",;\"") == std::string::npos)
    return field;
  std::string quoted = "\"";
  for (const char character : field)
    quoted.append(character == '"' ? 2 : 1, character);
  return quoted + '"';
}

std::string shellWord(std::string_view text) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
  if (!text.empty() && text.find_first_not_of(plain) == std::string_view::npos)
    return std::string(text);
  std::string word = "'";
  for (const char character : text)
    word += character == '\'' ? std::string("'\\''") : std::string(1, character);
  return word + "'";
}

} // namespace weft::cli

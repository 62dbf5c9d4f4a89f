// Users' text, made safe for where it is going.
#pragma once

#include <string>
#include <string_view>

namespace weft::cli {

// A JSON string, with its quotes. Invalid UTF-8 becomes U+FFFD.
std::string jsonString(std::string_view text);

// Control characters, terminal escapes and invalid UTF-8 become visible escapes such as \x1b.
std::string terminalText(std::string_view text);

// A field of a CSV file. Text that a spreadsheet would run as a formula gets a ' before it.
std::string csvField(std::string_view text);

// One word of a POSIX shell command, quoted only if it has to be.
std::string shellWord(std::string_view text);

} // namespace weft::cli

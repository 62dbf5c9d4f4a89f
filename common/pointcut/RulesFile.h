// Finds and reads the file of an `@FILE` term, without stdio or the program's allocator.
#pragma once

#include "common/pointcut/Syntax.h"

namespace weft::syntax {

// Gives an absolute path with a terminating zero. A relative name starts from the folder of the
// including file or, if that is null, from the current one. Both set errno when they fail.
bool findRulesFile(std::string_view name, const char *includer, Array<char> &path);
bool readRulesFile(const char *path, std::size_t maxBytes, Array<char> &text);

// Drops byte-order marks and makes no-break spaces plain. False for UTF-16 or a binary file.
bool normaliseRulesText(Array<char> &text);

// Refuses what would otherwise become part of a name without the user seeing it.
bool checkCharacters(std::string_view term, Fault &fault);

} // namespace weft::syntax

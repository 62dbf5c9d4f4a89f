// Keeps one Function for each function of a binary, however many units mention it.
#pragma once

#include "codemap/Region.h"

#include <string_view>
#include <unordered_map>

namespace weft::codemap {

// Stands for the symbol of a function whose debug information names none.
inline constexpr char UnnamedSymbol[] = "??";

// The symbol of the function that a split part or a clone belongs to: "parse" for "parse.cold".
std::string_view wholeSymbol(std::string_view symbol);
bool isMangled(std::string_view symbol);
bool isGenerated(std::string_view symbol);

class Functions {
public:
  const Function *intern(Declaration declaration);

private:
  std::unordered_map<std::string, Function> functions_;
};

} // namespace weft::codemap

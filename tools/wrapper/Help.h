// What the wrappers say of themselves. --help is Clang's, so theirs is --weft-help.
#pragma once

#include <string>

namespace weft::wrapper {

std::string helpText();
std::string manPage();

} // namespace weft::wrapper

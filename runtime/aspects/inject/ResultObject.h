// Makes a function's result from the text of `return=`, by the layout that its signature gives.
#pragma once

#include "runtime/aspects/inject/ResultText.h"

namespace weft {

// False, with the reason, if the text is not a result that the function may give.
bool checkResult(const ResultText &text, const Site &site, weft_error *error);

// For a text that checkResult has accepted.
void constructResult(const ResultText &text, const Site &site, void *place);

} // namespace weft

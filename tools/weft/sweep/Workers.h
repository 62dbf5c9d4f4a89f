// Runs a sweep's commands side by side, with a progress bar.
#pragma once

#include "tools/weft/sweep/Ending.h"

#include <vector>

namespace weft::sweep {

// Runs the command once for each value of WEFT, which must end in the options of `inject`, and
// returns the endings in the same order.
std::vector<Ending> runAll(const std::string &command, const std::vector<std::string> &settings,
                           bisect::Seconds timeout, std::size_t jobs);

} // namespace weft::sweep

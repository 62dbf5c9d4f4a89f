// One run of a sweep's command, with what its aspect and its sanitizers write kept apart from its
// output, which the command may redirect.
#pragma once

#include "tools/weft/bisect/Shell.h"

namespace weft::sweep {

struct Run {
  bisect::Outcome outcome; // its output has the sanitizers' reports too
  std::string log;
};

// `setting` is the value of WEFT. It ends in the options of the aspect that writes the log.
Run runOnce(bisect::Shell &shell, const std::string &command, const std::string &setting,
            std::optional<bisect::Seconds> timeout);

} // namespace weft::sweep

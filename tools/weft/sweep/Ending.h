// How one run of a sweep ended, from its status and from what it printed.
#pragma once

#include "tools/weft/bisect/Shell.h"

#include <array>

namespace weft::sweep {

// The worst come first.
enum class Result : std::uint8_t { Crashed, Hung, Leaked, Passed, Failed };

inline constexpr std::array ResultNames = {"crashed", "hung", "leaked", "passed", "failed"};

// It is plain bytes, since it goes through a pipe.
struct Ending {
  Result result = Result::Passed;
  // False if the run never made the call that was to fail.
  bool wasInjected = false;
  // Weft refused the fault's options, and `detail` says why.
  bool wasRefused = false;
  std::array<char, 400> detail{};

  const char *name() const { return ResultNames[static_cast<std::size_t>(result)]; }
  bool isDefect() const { return result < Result::Passed; }
};

// `log` is what `inject` wrote to its file.
Ending judge(const bisect::Outcome &outcome, const std::string &log = "");

} // namespace weft::sweep

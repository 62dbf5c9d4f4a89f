// A progress bar on standard error, if that is a terminal and the work takes a while.
#pragma once

#include "tools/cli/Output.h"

#include <chrono>

namespace weft::cli {

class Progress {
public:
  // For work that writes to `streamsTo` as it goes, the bar stays out of the way of that text.
  explicit Progress(const Output *streamsTo = nullptr);
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  ~Progress() { wipe(); }

  // A further share of the work is done.
  void operator()(double share);
  void wipe();

private:
  std::chrono::steady_clock::time_point nextDraw_;
  double done_ = 0;
  bool enabled_;
  bool drawn_ = false;
};

} // namespace weft::cli

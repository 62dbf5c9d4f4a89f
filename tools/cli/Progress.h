// A progress bar on standard error, if that is a terminal and the work takes a while.
#pragma once

#include <chrono>

namespace weft::cli {

class Progress {
public:
  Progress();
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  // Wipes the bar.
  ~Progress();

  // `share` is from 0 to 1.
  void show(double share);

private:
  std::chrono::steady_clock::time_point nextDraw_;
  bool enabled_;
  bool drawn_ = false;
};

} // namespace weft::cli

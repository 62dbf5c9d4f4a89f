#include "tools/cli/Progress.h"

#include <algorithm>
#include <unistd.h>
#include <utility>

#include <fmt/core.h>

namespace weft::cli {

using namespace std::chrono_literals;

constexpr int BarWidth = 30;

Progress::Progress(const Output *streamsTo)
    : nextDraw_(std::chrono::steady_clock::now() + 500ms),
      enabled_(!streamsTo || !streamsTo->mayReachTerminal()) {}

void Progress::wipe() {
  if (std::exchange(drawn_, false))
    std::fprintf(stderr, "\r%*s\r", BarWidth + 7, "");
}

void Progress::operator()(double share) {
  done_ = std::min(done_ + share, 1.0);
  if (!enabled_ || std::chrono::steady_clock::now() < nextDraw_)
    return;
  nextDraw_ = std::chrono::steady_clock::now() + 100ms;
  // A job in the background must not write over the prompt.
  drawn_ = tcgetpgrp(STDERR_FILENO) == getpgrp();
  if (drawn_)
    fmt::print(stderr, "\r[{:<{}}] {:3.0f}%", std::string(static_cast<int>(done_ * BarWidth), '#'),
               BarWidth, done_ * 100);
}

} // namespace weft::cli

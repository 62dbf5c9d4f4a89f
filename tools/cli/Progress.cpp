#include "tools/cli/Progress.h"

#include <unistd.h>

#include <fmt/core.h>

namespace weft::cli {

using namespace std::chrono_literals;

constexpr int BarWidth = 30;

Progress::Progress()
    : nextDraw_(std::chrono::steady_clock::now() + 500ms), enabled_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (drawn_)
    std::fprintf(stderr, "\r%*s\r", BarWidth + 7, "");
}

void Progress::show(double share) {
  if (!enabled_ || std::chrono::steady_clock::now() < nextDraw_)
    return;
  nextDraw_ = std::chrono::steady_clock::now() + 100ms;
  drawn_ = true;
  fmt::print(stderr, "\r[{:<{}}] {:3.0f}%", std::string(static_cast<int>(share * BarWidth), '#'),
             BarWidth, share * 100);
}

} // namespace weft::cli

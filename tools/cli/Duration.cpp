#include "tools/cli/Duration.h"

#include "tools/cli/Command.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/core.h>

namespace weft::cli {

std::uint64_t parseDuration(std::string_view option, std::string_view text) {
  constexpr std::pair<std::string_view, long double> units[] = {
      {"ns", 1},   {"us", 1e3}, {"µs", 1e3}, {"μs", 1e3},
      {"ms", 1e6}, {"s", 1e9},  {"m", 60e9}, {"h", 3600e9}};
  long double number = -1;
  const char *const end = text.end();
  const char *const rest = std::from_chars(text.begin(), end, number).ptr;
  const std::string_view unit(std::find_if(rest, end, [](char c) { return c != ' '; }), end);
  if (number == 0 && unit.empty())
    return 0;
  for (const auto &[name, ns] : units)
    if (unit == name && number >= 0 && number * ns < 1e18L)
      return std::llround(number * ns);
  throw Failure(fmt::format("{} needs a time, not '{}'; write a number and one of ns, us, ms, "
                            "s, m or h, as in 1.5ms",
                            option, text));
}

} // namespace weft::cli

#include "tools/trace-dump/Units.h"

#include "tools/cli/Command.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/core.h>

namespace weft::dump {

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
  throw cli::Failure(fmt::format("{} needs a time, not '{}'; write a number and one of ns, us, ms, "
                                 "s, m or h, as in 1.5ms",
                                 option, text));
}

DurationText::DurationText(std::uint64_t ns, bool estimated) : first_(sizeof text_ - 3) {
  // Thousandths of the unit, but for nanoseconds.
  std::uint64_t number = ns;
  const char *unit = ns < 1000 ? " ns" : " us";
  if (ns >= 1'000'000'000) {
    number = ns / 1'000'000;
    unit = " s ";
  } else if (ns >= 1'000'000) {
    number = ns / 1000;
    unit = " ms";
  }
  text_.fill(' ');
  std::copy_n(unit, 3, &text_[first_]);
  for (int digits = 1; digits == 1 || number != 0; ++digits, number /= 10) {
    if (digits == 4)
      text_[--first_] = '.';
    text_[--first_] = static_cast<char>('0' + number % 10);
  }
  if (estimated)
    text_[--first_] = '~';
}

std::string timeText(std::uint64_t ns) {
  return fmt::format("{}.{:09}s", ns / 1'000'000'000, ns % 1'000'000'000);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : noun.ends_with('s') ? "es" : "s");
}

} // namespace weft::dump

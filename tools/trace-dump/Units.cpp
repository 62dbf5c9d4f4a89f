#include "tools/trace-dump/Units.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/core.h>

namespace weft::dump {

DurationText::DurationText(std::uint64_t ns, bool estimated, bool isBound)
    : first_(sizeof text_ - 3) {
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
  if (isBound)
    text_[--first_] = '<';
}

std::string timeText(std::uint64_t ns) {
  return fmt::format("{}.{:09}s", ns / 1'000'000'000, ns % 1'000'000'000);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : noun.ends_with('s') ? "es" : "s");
}

} // namespace weft::dump

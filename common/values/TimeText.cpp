#include "common/values/TimeText.h"

#include <chrono>
#include <cinttypes>
#include <cstdio>

namespace weft {

bool spellTime(const ValueType &type, bool isNegative, std::uint64_t ticks, std::span<char> text) {
  using namespace std::chrono;
  const auto epoch = static_cast<Epoch>(type.details[2]);
  const std::uint64_t decimals = type.details[4];
  std::uint64_t units = 0, unitsInSecond = 1;
  if (decimals > MaxTimeDecimals || __builtin_mul_overflow(ticks, type.details[3], &units))
    return false;
  for (std::uint64_t digit = 0; digit < decimals; ++digit)
    unitsInSecond *= 10;
  std::uint64_t whole = units / unitsInSecond, fraction = units % unitsInSecond;
  const int digits = static_cast<int>(decimals);
  const char *const point = digits != 0 ? "." : "";
  if (epoch == Epoch::Unknown)
    return std::snprintf(text.data(), text.size(), "%s%" PRIu64 "%s%.*" PRIu64 "s",
                         isNegative ? "-" : "", whole, point, digits, fraction) > 0;

  // 0000-01-01 and 10000-01-01.
  if (whole >= (isNegative ? 62'167'219'200U : 253'402'300'800U))
    return false;
  if (isNegative && fraction != 0) {
    ++whole;
    fraction = unitsInSecond - fraction;
  }
  const sys_seconds moment(seconds(static_cast<std::int64_t>(isNegative ? -whole : whole)));
  const year_month_day date(floor<days>(moment));
  const auto second = static_cast<int>((moment - floor<days>(moment)).count());
  return std::snprintf(text.data(), text.size(), "%04d-%02u-%02uT%02d:%02d:%02d%s%.*" PRIu64 "%s",
                       static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                       static_cast<unsigned>(date.day()), second / 3600, second / 60 % 60,
                       second % 60, point, digits, fraction, epoch == Epoch::Utc ? "Z" : "") > 0;
}

} // namespace weft

// Durations and counts as people read them.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace weft::dump {

// "  12.345 us", right-aligned, with a ~ before an estimate and a < before an upper bound.
class DurationText {
public:
  static constexpr std::size_t Width = 11;

  explicit DurationText(std::uint64_t ns, bool estimated = false, bool isBound = false);

  std::string_view aligned() const { return view(std::min(first_, text_.size() - Width)); }
  std::string_view trimmed() const {
    const std::string_view text = view(first_);
    return text.substr(0, text.find_last_not_of(' ') + 1);
  }

private:
  std::string_view view(std::size_t first) const { return {&text_[first], text_.size() - first}; }

  std::array<char, 24> text_;
  std::size_t first_;
};

// "0.001500000s", a place on the time line in a form that --from and --to take.
std::string timeText(std::uint64_t ns);

// "1 call", "2 calls".
std::string counted(std::uint64_t count, std::string_view noun);

} // namespace weft::dump

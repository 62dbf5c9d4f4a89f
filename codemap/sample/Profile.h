// Samples, charged to functions by name.
#pragma once

#include "codemap/sample/Samples.h"

#include <weft/code.h>

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace weft::sample {

class Profile {
public:
  // With a filter, only the functions that match it are kept in each stack.
  explicit Profile(const weft_code_filter *filter) : filter_(filter) {}

  void add(Stack stack, std::uint64_t periods);

  std::uint64_t periods() const { return periods_; }
  // Why some functions or lines are missing.
  const std::set<std::string> &problems() const { return problems_; }
  bool programLacksLines() const { return programLinesMissing_ && !programLinesSeen_; }
  bool hasMatch() const { return hasMatch_; }

  // A row for each function, with the time that it spent itself, most first. One last row sums
  // up those after `maxRows`.
  std::string report(std::uint64_t periodNanoseconds, std::size_t maxRows) const;
  // A line for each stack, outermost function first, and its count of periods.
  std::string folded() const;

private:
  struct Step {
    std::string name, parameters;
    weft_code_source source{"", 0, 0};
    bool isInlined = false;
  };

  struct Totals {
    std::uint64_t periods = 0;
    std::uint64_t inlined = 0;
    std::map<std::string, std::uint64_t> byLine;
  };

  const weft_code_binary *open(const SampledFile &file);
  void addSteps(Place place, std::vector<Step> &steps);

  const weft_code_filter *filter_;
  std::uint64_t periods_ = 0;
  std::map<std::string, Totals> functions_;
  std::map<std::string, std::uint64_t> stacks_;
  std::map<const SampledFile *, std::unique_ptr<const weft_code_binary, decltype(&weft_code_close)>>
      binaries_;
  std::set<std::string> problems_;
  bool programLinesMissing_ = false;
  bool programLinesSeen_ = false;
  bool hasMatch_ = false;
  std::vector<weft_code_frame> frames_;
};

// Control characters become '?', since names and paths go to terminals and line-based files.
std::string printable(std::string text);

} // namespace weft::sample

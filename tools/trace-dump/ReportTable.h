// The rows of `trace-dump report`, and their three formats.
#pragma once

#include "tools/trace-dump/Names.h"
#include "tools/trace-dump/Query.h"
#include "tools/trace-dump/Statistics.h"

#include <array>
#include <set>

namespace weft::dump {

struct ReportStyle {
  std::string format = "text";
  std::string by = "function";
  std::string sort = "total";
  std::int64_t top = 0; // for all
  bool fullNames = false;
};

// The numbers in a row, which are also the keys that rows sort by.
inline constexpr std::array<std::string_view, 7> ReportColumns = {"calls",  "total", "self", "min",
                                                                  "median", "p99",   "max"};

// The name of the row to which the function belongs.
std::string_view groupName(const ReportStyle &style, const reader::Function &function);

class ReportTable {
public:
  ReportTable(cli::Output &out, Query &query, const ReportStyle &style);

  // Once, or once for each thread. With `only`, rows for other functions are left out. JSON has
  // callers, and so needs whole Statistics.
  void add(const RowStatistics &statistics, const reader::Thread *thread = nullptr,
           const reader::FunctionSet *only = nullptr);
  // `moreJson` is further members for the JSON object, each after a comma.
  void finish(std::string_view moreJson = {});

private:
  struct Entry {
    std::uint32_t index;
    const Statistics::Row *row;
    std::array<std::uint64_t, ReportColumns.size()> numbers;
  };

  bool isGrouped() const { return style_.by == "class" || style_.by == "file"; }
  bool isPartial(const reader::Function &function) const;
  std::vector<Entry> sorted(const RowStatistics &statistics, const reader::FunctionSet *only) const;
  void addText(const std::vector<Entry> &entries, const reader::Thread *thread);
  void addCsv(const std::vector<Entry> &entries, const reader::Thread *thread);
  void addJson(const std::vector<Entry> &entries, const Statistics &statistics,
               const reader::Thread *thread);

  cli::Output &out_;
  const reader::Trace &trace_;
  const ReportStyle &style_;
  const Drops &drops_;
  NameCache names_;
  HookShare hooks_{trace_};
  const bool knowsHookCost_ = knowsHookCost(trace_);
  std::set<std::string_view> partialGroups_;
  bool hasRows_ = false, hasEstimates_ = false, hasUnwovenCopies_ = false;
};

} // namespace weft::dump

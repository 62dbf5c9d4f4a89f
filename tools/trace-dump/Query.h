// What every command shares: the traces to read, the filters, and what to say afterwards.
#pragma once

#include "tools/cli/Command.h"
#include "tools/cli/Progress.h"
#include "tools/trace-dump/Drops.h"

#include <weft/reader.hpp>

#include <algorithm>
#include <utility>

namespace weft::dump {

// The filters as they were typed.
struct Filters {
  std::vector<std::string> only, drop, hide, pathsTo, tids;
  std::string depth, minTime, from, to;

  void addOptions(std::vector<cli::Option> &options);
  // The options that leave out whole functions or levels, as words of a shell command.
  std::string functionWords() const;
  // Whether they leave out calls other than by thread or place on the time line.
  bool thinsCalls() const { return !(functionWords() + minTime).empty(); }
  // Whether any but --tid was given.
  bool choosesCalls() const { return thinsCalls() || !(from + to).empty(); }
};

// The filters and the TRACE arguments.
struct QueryOptions {
  Filters filters;
  std::vector<std::string> paths;

  void addOptions(std::vector<cli::Option> &options);
};

// For commands that print text for people.
struct TextOptions {
  cli::Output::Terminal terminal;
  bool fullNames = false;

  void addOptions(std::vector<cli::Option> &options);
};

class Query {
public:
  Query(const Filters &filters, const std::vector<std::string> &paths);
  explicit Query(const QueryOptions &options) : Query(options.filters, options.paths) {}

  const reader::Trace &trace() const { return trace_; }
  reader::Selection &selection() { return selection_; }
  // When the last process ended.
  std::uint64_t endNs() const { return endNs_; }

  // As Trace::match, and finish() names the terms that matched nothing.
  reader::FunctionSet match(std::string_view option, const std::vector<std::string> &pointcuts);

  // Visits the selected calls, under a progress bar. `streamsTo` is where the visitor writes.
  void walk(reader::Visitor &visitor, const cli::Output *streamsTo = nullptr);
  // For a command that uses cursors instead, or that shows more or less than the calls.
  void setSelectedAny(bool any) { isEmpty_ = !any; }

  // For finish() to say.
  void addWarning(std::string line) { warnings_.push_back(std::move(line)); }
  // For a view that tells of the dropped functions itself. Otherwise finish() does.
  const Drops &takeDrops() {
    toldOfDrops_ = true;
    return drops_;
  }
  const Drops &drops() const { return drops_; }
  // Says on standard error what is damaged, and if nothing was selected. Call it last.
  void finish(bool allProblems = false) const;

private:
  reader::Selection selection_;
  reader::Trace trace_;
  Drops drops_{trace_};
  std::vector<std::pair<std::string_view, reader::FunctionSet>> matches_; // with their options
  std::vector<std::string> warnings_;
  std::uint64_t endNs_ = 0;
  bool isEmpty_ = false, toldOfDrops_ = false;
};

// How the recording ended, in a few words.
std::string describeState(const reader::Process &process);

// An array of strings.
std::string problemsAsJson(const reader::Trace &trace);

// Throws cli::Failure if `path` is a trace, or is named like one. Call it before making an Output.
void refuseToReplaceTrace(const std::string &path);

} // namespace weft::dump

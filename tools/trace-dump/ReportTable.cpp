#include "tools/trace-dump/ReportTable.h"

#include "tools/cli/Text.h"
#include "tools/trace-dump/LinePrinter.h"
#include "tools/trace-dump/Units.h"

#include <map>

namespace weft::dump {
namespace {

using cli::csvField;
using cli::jsonString;

std::string columnKey(std::size_t column) {
  return std::string(ReportColumns[column]) + (column == 0 ? "" : "_ns");
}

NameCache rowNames(const reader::Trace &trace, const ReportStyle &style) {
  if (style.format == "text" && (style.by == "function" || style.by == "thread"))
    return distinctTerminalNames(trace, style.fullNames);
  return {trace, [&style](const reader::Function &function) {
            const std::string_view name = groupName(style, function);
            if (style.format != "text")
              return style.format == "csv" ? csvField(name) : jsonString(name);
            const bool shortens = style.by == "class" && !style.fullNames;
            return cli::terminalText(shortens ? shortenTemplates(name) : name);
          }};
}

} // namespace

std::string_view groupName(const ReportStyle &style, const reader::Function &function) {
  if (style.by == "class")
    return function.className.empty() ? std::string_view("(no class)") : function.className;
  if (style.by == "file")
    return function.file.empty() ? std::string_view("(no file)") : function.file;
  return function.name;
}

ReportTable::ReportTable(cli::Output &out, Query &query, const ReportStyle &style)
    : out_(out), trace_(query.trace()), style_(style),
      drops_(style.format == "csv" ? query.drops() : query.takeDrops()),
      names_(rowNames(trace_, style)) {
  for (const reader::Drop &drop : trace_.drops())
    partialGroups_.insert(groupName(style, *drop.function));
  if (style_.format == "json") {
    std::uint64_t lostEvents = 0;
    for (const reader::Process &process : trace_.processes())
      lostEvents += process.lostEvents;
    const std::string_view rows =
        style_.by == "class" ? "classes" : (style_.by == "file" ? "files" : "functions");
    out_.print("{{\"lost_events\": {},\n \"{}\": [", lostEvents, rows);
  } else if (style_.format == "csv") {
    out_ << (style_.by == "thread" ? "pid,tid,host," : "") << "name";
    for (std::size_t column = 0; column < ReportColumns.size(); ++column)
      out_ << ',' << columnKey(column);
    out_ << ",throws,estimated" << (isGrouped() ? "" : ",symbol,file,line")
         << ",distorted,dropped\n";
  }
}

bool ReportTable::isPartial(const reader::Function &function) const {
  return isGrouped() ? partialGroups_.contains(groupName(style_, function)) : drops_.has(function);
}

std::vector<ReportTable::Entry> ReportTable::sorted(const RowStatistics &statistics,
                                                    const reader::FunctionSet *only) const {
  std::vector<Entry> entries;
  for (std::uint32_t index = 0; index < statistics.rows().size(); ++index) {
    const Statistics::Row &row = statistics.rows()[index];
    const Histogram &durations = row.durations;
    if (!only || only->has(*row.function))
      entries.push_back({index,
                         &row,
                         {row.calls, row.totalNs, row.selfNs, durations.min(),
                          durations.percentile(50), durations.percentile(99), durations.max()}});
  }
  // Sorting by name finds no column.
  const std::size_t column = std::ranges::find(ReportColumns, style_.sort) - ReportColumns.begin();
  std::ranges::sort(entries, [&](const Entry &one, const Entry &other) {
    if (column < ReportColumns.size() && one.numbers[column] != other.numbers[column])
      return one.numbers[column] > other.numbers[column];
    return std::pair(groupName(style_, *one.row->function), one.index) <
           std::pair(groupName(style_, *other.row->function), other.index);
  });
  if (style_.top > 0 && std::ssize(entries) > style_.top)
    entries.resize(style_.top);
  return entries;
}

void ReportTable::add(const RowStatistics &statistics, const reader::Thread *thread,
                      const reader::FunctionSet *only) {
  const std::vector<Entry> entries = sorted(statistics, only);
  hooks_.add(statistics.rows());
  if (entries.empty())
    return;
  if (style_.format == "json")
    addJson(entries, dynamic_cast<const Statistics &>(statistics), thread);
  else if (style_.format == "csv")
    addCsv(entries, thread);
  else
    addText(entries, thread);
  hasRows_ = true;
}

void ReportTable::addText(const std::vector<Entry> &entries, const reader::Thread *thread) {
  if (thread)
    out_ << (hasRows_ ? "\n# " : "# ") << describeThread(trace_, *thread) << '\n';
  for (const std::string_view column : ReportColumns)
    out_.print("{:>11} ", column);
  out_ << ' ' << (isGrouped() ? style_.by : "function") << '\n';
  for (const auto &[index, row, numbers] : entries) {
    out_.print("{:11} ", row->calls);
    for (std::size_t column = 1; column < numbers.size(); ++column)
      out_ << DurationText(numbers[column], row->estimated,
                           ReportColumns[column] == "self" ? isSelfDistorted(*row)
                                                           : isTotalDistorted(*row))
                  .aligned()
           << ' ';
    const bool mayLackCalls = !isGrouped() && row->function->callsMayBeMissing;
    out_ << ' ' << names_[*row->function] << (mayLackCalls ? " [?]" : "")
         << (isPartial(*row->function) ? " [dropped]" : "");
    if (row->throws != 0)
      out_ << " [" << row->throws << " threw]";
    out_ << '\n';
    hasEstimates_ |= row->estimated;
    hasUnwovenCopies_ |= mayLackCalls;
  }
}

void ReportTable::addCsv(const std::vector<Entry> &entries, const reader::Thread *thread) {
  for (const auto &[index, row, numbers] : entries) {
    const reader::Function &function = *row->function;
    if (thread)
      out_ << thread->process->pid << ',' << thread->tid << ',' << csvField(thread->process->host)
           << ',';
    out_ << names_[function];
    for (const std::uint64_t number : numbers)
      out_ << ',' << number;
    out_ << ',' << row->throws << (row->estimated ? ",true" : ",false");
    if (!isGrouped())
      out_ << ',' << csvField(function.symbol) << ',' << csvField(function.file) << ','
           << function.line;
    out_ << (!knowsHookCost_          ? ","
             : isTotalDistorted(*row) ? ",true"
                                      : ",false")
         << (isPartial(function) ? ",true\n" : ",false\n");
  }
}

void ReportTable::addJson(const std::vector<Entry> &entries, const Statistics &statistics,
                          const reader::Thread *thread) {
  // Overloads share a name, and a key must not appear twice.
  std::vector<std::map<std::string_view, std::uint64_t>> callers(statistics.rows().size());
  for (const Statistics::Edge &edge : statistics.edges())
    if (edge.caller != Statistics::NoCaller && edge.calls != 0)
      callers[edge.callee][names_[*statistics.rows()[edge.caller].function]] += edge.calls;

  for (const auto &[index, row, numbers] : entries) {
    const reader::Function &function = *row->function;
    out_ << (std::exchange(hasRows_, true) ? ",\n  {" : "\n  {")
         << "\"name\": " << names_[function];
    if (!isGrouped())
      out_ << ", \"symbol\": " << jsonString(function.symbol);
    for (std::size_t column = 0; column < numbers.size(); ++column)
      out_ << ", \"" << columnKey(column) << "\": " << numbers[column];
    out_ << ", \"throws\": " << row->throws << (row->estimated ? ", \"estimated\": true" : "");
    if (knowsHookCost_)
      out_.print(R"(, "distorted": {}, "self_distorted": {})", isTotalDistorted(*row),
                 isSelfDistorted(*row));
    out_ << (isPartial(function) ? ", \"dropped\": true" : "");
    if (thread)
      out_ << ", \"pid\": " << thread->process->pid << ", \"tid\": " << thread->tid
           << ", \"host\": " << jsonString(thread->process->host);
    if (!isGrouped())
      out_ << ", \"file\": " << jsonString(function.file) << ", \"line\": " << function.line
           << (function.callsMayBeMissing ? ", \"calls_may_be_missing\": true" : "");
    out_ << ", \"callers\": {";
    for (std::string_view separator; const auto &[name, calls] : callers[index])
      out_ << std::exchange(separator, ", ") << name << ": " << calls;
    out_ << "}}";
  }
}

void ReportTable::finish(std::string_view moreJson) {
  if (style_.format == "json") {
    out_ << "]" << moreJson;
    if (const std::optional<double> share = hooks_.value())
      out_.print(",\n \"hook_share\": {:.6f}", *share);
    out_ << ",\n \"dropped\": " << drops_.json() << ",\n \"problems\": " << problemsAsJson(trace_)
         << "}\n";
  } else if (style_.format == "text") {
    out_ << (hasRows_ ? hooks_.legend() : "") << drops_.legend();
  }
  if (hasEstimates_)
    out_ << "\n~ Estimated: the adaptive clock did not time every call.\n";
  if (hasUnwovenCopies_)
    out_
        << "\n[?] Calls may be missing: a file that was compiled with this inline function out of\n"
           "    scope has its own copy. Give every file the same --weft-scope.\n";
}

} // namespace weft::dump

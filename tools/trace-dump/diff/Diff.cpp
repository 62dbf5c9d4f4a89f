// `trace-dump diff`: where two runs first part ways, and how their counts and times changed.
#include "tools/cli/Text.h"
#include "tools/trace-dump/Commands.h"
#include "tools/trace-dump/LinePrinter.h"
#include "tools/trace-dump/Units.h"
#include "tools/trace-dump/diff/Changes.h"
#include "tools/trace-dump/diff/Parting.h"

#include <map>
#include <span>

namespace weft::dump {
namespace {

struct Options {
  Filters filters;
  TextOptions text;
  std::string first, second;
  std::int64_t context = 5, threads = 3, top = 20;
  bool noValues = false;
};

// The earliest few, and how many there are in all.
struct Partings {
  std::multimap<std::uint64_t, Parting> earliest; // by time
  std::uint64_t count = 0;
};

Partings findPartings(const Options &options, Run &first, Run &second) {
  PartingFinder finder(first, second, options.context, !options.noValues);
  Partings partings;
  auto &earliest = partings.earliest;
  for (const ThreadPair &pair : pairUnequalThreads(first, second))
    if (std::optional<Parting> parting = finder.find(pair)) {
      ++partings.count;
      const std::uint64_t ns = parting->ns();
      earliest.emplace(ns, std::move(*parting));
      if (options.threads != 0 && std::ssize(earliest) > options.threads)
        earliest.erase(std::prev(earliest.end()));
    }
  return partings;
}

// In the manner of a unified diff of the two replays.
class PartingPrinter {
public:
  PartingPrinter(cli::Output &out, const Run &first, const Run &second, const Options &options)
      : out_(out), first_(first.query.trace()), second_(second.query.trace()),
        removed_(out, first_, options.text.fullNames, {.duration = false}),
        added_(out, second_, options.text.fullNames, {.duration = false}),
        common_(out, first_, options.text.fullNames,
                {.duration = false, .values = !options.noValues}) {}

  void print(const Parting &parting) {
    out_ << '\n';
    printPlace('A', first_, parting.sides[0]);
    printPlace('B', second_, parting.sides[1]);
    if (parting.equalLines > 0)
      out_ << "@ after " << counted(parting.equalLines, "equal line") << '\n';
    const reader::Thread *const thread = parting.sides[0].thread;
    printOpenCalls(parting);
    for (const Line &line : parting.before)
      printLine(' ', line, *thread);
    for (const Line &line : parting.sides[0].lines)
      printLine('-', line, *thread);
    for (const Line &line : parting.sides[1].lines)
      printLine('+', line, *parting.sides[1].thread);
    for (const Line &line : parting.after)
      printLine(' ', line, *thread);
    if (parting.isCut)
      out_ << "  ...\n";
  }

private:
  void printPlace(char run, const reader::Trace &trace, const Parting::Side &side) {
    if (!side.thread)
      return out_.print("@ {}: no such thread\n", run);
    out_.print("@ {}: {} {} {}\n", run, describeThread(trace, *side.thread),
               side.lines.empty() ? "lacks these lines at" : "at", timeText(side.ns));
  }

  void printOpenCalls(const Parting &parting) {
    constexpr std::size_t MostShown = 20;
    const std::size_t shown = std::min(parting.open.size(), MostShown);
    if (shown < parting.open.size())
      out_ << "  ... inside " << counted(parting.open.size() - shown, "more call") << '\n';
    for (const Line &line : std::span(parting.open).last(shown))
      printLine(' ', line, *parting.sides[0].thread);
    if (parting.equalLines > parting.before.size() + parting.open.size()) {
      out_ << "  ";
      indent(out_, parting.open.size());
      out_ << "...\n";
    }
  }

  void printLine(char sign, const Line &line, const reader::Thread &thread) {
    const bool paints = out_.hasColour() && sign != ' ';
    if (paints)
      out_ << (sign == '-' ? "\x1b[31m" : "\x1b[32m");
    out_ << sign << ' ';
    (sign == ' ' ? common_ : sign == '-' ? removed_ : added_).print(line, thread);
    if (paints)
      out_ << "\x1b[0m";
  }

  cli::Output &out_;
  const reader::Trace &first_, &second_;
  // Values that were not compared may differ, so the lines that the runs share have none.
  LinePrinter removed_, added_, common_;
};

void printRun(cli::Output &out, std::string_view label, const Run &run) {
  std::uint64_t calls = 0;
  for (const Statistics::Row &row : run.statistics.rows())
    calls += row.calls;
  out.print("{}: {} ({} in {})\n", label, cli::terminalText(run.path), counted(calls, "call"),
            counted(run.threads.size(), "thread"));
}

void print(const Options &options, const Run &first, const Run &second, const Partings &partings) {
  cli::Output out(options.text.terminal);
  printRun(out, "--- A", first);
  printRun(out, "+++ B", second);
  PartingPrinter printer(out, first, second, options);
  for (const auto &[ns, parting] : partings.earliest)
    printer.print(parting);
  if (partings.count == 0)
    out << (options.noValues ? "\nThe runs make the same calls.\n"
                             : "\nThe runs make the same calls, with the same values where both "
                               "recorded them.\n");
  else if (partings.count > partings.earliest.size())
    out.print("\n{} threads differ in all; --threads 0 shows each\n", partings.count);
  printChanges(out, first, second, options.top, options.text.fullNames);
  out.finish();
}

void checkNumbers(const Options &options) {
  constexpr std::int64_t Most = 1'000'000;
  for (const auto &[name, number] : {std::pair("--context", options.context),
                                     {"--threads", options.threads},
                                     {"--top", options.top}})
    if (number < 0 || number > Most)
      throw cli::Failure(fmt::format("{} needs a number from 0 to {}, not {}", name, Most, number));
}

int diff(const Options &options) {
  checkNumbers(options);
  FunctionKeys keys;
  Run first(options.filters, options.first, keys), second(options.filters, options.second, keys);
  first.read(!options.noValues);
  second.read(!options.noValues);
  const Partings partings = findPartings(options, first, second);
  try {
    print(options, first, second, partings);
    first.query.finish();
    second.query.finish();
  } catch (const cli::OutputClosed &) { // NOLINT(bugprone-empty-catch): the status still counts
  }
  return partings.count > 0 ? 1 : 0;
}

} // namespace

cli::Command diffCommand() {
  const auto options = std::make_shared<Options>();
  cli::Command command{
      .name = "diff",
      .summary = "Show where two runs first part ways, and how counts and times changed",
      .examples = "  trace-dump diff good/ bad/                     status 1 if they differ\n"
                  "  trace-dump diff -F 'shop::*' good/ bad/        only this part of the program\n"
                  "  trace-dump diff --no-values -N log good/ bad/  leave out what always differs",
      .options = {{"-U,--context N", &options->context,
                   "Equal lines to show around a difference; 5 by default"},
                  {"--threads N", &options->threads,
                   "Differing threads to show; 3 by default, 0 for all"},
                  {"--top N", &options->top, "Rows of the table; 20 by default, 0 for all"},
                  {"--no-values", &options->noValues,
                   "Do not compare arguments, results, messages or counters"},
                  {"A", &options->first, "A trace file, or a directory of them", {}, true},
                  {"B", &options->second, "The one to compare it with", {}, true}},
      .run = [options] { return diff(*options); }};
  options->text.addOptions(command.options);
  options->filters.addOptions(command.options);
  return command;
}

} // namespace weft::dump

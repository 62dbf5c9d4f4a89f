// `trace-dump stack`: what each thread was doing when the trace ends.
#include "tools/cli/Text.h"
#include "tools/trace-dump/Commands.h"
#include "tools/trace-dump/LinePrinter.h"
#include "tools/trace-dump/Units.h"

namespace weft::dump {
namespace {

struct Options {
  QueryOptions query;
  TextOptions text;
  std::int64_t lines = 10;
  bool all = false;
};

// Keeps a thread's last lines, and the calls that never ended.
class Ending : public reader::Visitor {
public:
  // A call outlives its visit only as a copy.
  struct KeptCall {
    explicit KeptCall(const reader::Call &visited)
        : call(visited), details(visited.details ? *visited.details : reader::CallDetails{}) {
      details.firstStartNs = visited.firstStartNs();
      call.details = &details;
    }
    KeptCall(const KeptCall &) = delete;

    reader::Call call;
    reader::CallDetails details;
  };

  explicit Ending(std::size_t mostLines) : mostLines_(mostLines) {}

  void enter(const reader::Call &call) override {
    goOn();
    lines_.enter(call);
  }
  void leave(const reader::Call &call) override {
    if (call.exit == reader::Exit::Open) {
      open.emplace_back(call);
      return;
    }
    goOn();
    lines_.leave(call);
  }
  void abandon(const reader::Call &call) override {
    if (call.exit == reader::Exit::Open)
      suspended.emplace_back(call);
  }
  void note(const reader::Note &note) override {
    goOn();
    lines_.note(note);
  }
  void gap(std::uint64_t ns, std::uint32_t depth) override {
    goOn();
    lines_.gap(ns, depth);
  }
  void endThread(const reader::Thread &thread) override {
    lines_.endThread(thread);
    takeLines();
  }

  std::deque<KeptCall> open; // innermost first
  std::deque<KeptCall> suspended;
  std::deque<Line> lastLines;

private:
  // The thread is not over, so it was damage that cut off the calls that seemed open.
  void goOn() {
    for (; !open.empty(); open.pop_front())
      lines_.leave(open.front().call);
    suspended.clear();
    takeLines();
  }

  void takeLines() {
    for (; lines_.hasReady(); lines_.pop()) {
      lastLines.push_back(std::move(lines_.front()));
      if (lastLines.size() > mostLines_)
        lastLines.pop_front();
    }
  }

  const std::size_t mostLines_;
  Lines lines_{/*folds=*/false};
};

class StackPrinter {
public:
  StackPrinter(cli::Output &out, const reader::Trace &trace, bool fullNames)
      : out_(out), trace_(trace), names_(terminalNames(trace, fullNames)),
        lines_(out, trace, fullNames, {.tid = false}) {}

  void print(const reader::Thread &thread, const Ending &ending) {
    if (process_ != thread.process) {
      out_ << (process_ ? "\n" : "") << cli::terminalText(thread.process->path) << ": "
           << describeState(*thread.process) << '\n';
      process_ = thread.process;
    }
    out_.print("\n{}, {} {}\n", describeThread(trace_, thread),
               thread.ended ? "ended at" : "last seen at", DurationText(thread.endNs).trimmed());
    out_ << (ending.open.empty() ? "no open calls\n" : "open calls, innermost first:\n");
    for (std::uint32_t level = 0; const Ending::KeptCall &kept : ending.open) {
      printDuration(kept.call, kept.call.endNs - kept.call.firstStartNs());
      out_ << '#' << level++ << ' ';
      printCall(kept.call);
    }
    if (!ending.suspended.empty())
      out_ << "suspended calls:\n";
    for (const Ending::KeptCall &kept : ending.suspended) {
      printDuration(kept.call, kept.call.runningNs());
      indent(out_, kept.call.depth);
      printCall(kept.call);
    }
    if (!ending.lastLines.empty())
      out_ << "last calls:\n";
    for (const Line &line : ending.lastLines)
      lines_.print(line, thread);
  }

private:
  void printDuration(const reader::Call &call, std::uint64_t ns) {
    out_ << DurationText(ns, call.estimated).aligned() << " | ";
  }

  void printCall(const reader::Call &call) {
    const reader::Function &function = *call.function;
    out_ << names_[function] << '(' << values_.arguments(call) << ')';
    if (!function.file.empty())
      out_ << " at " << cli::terminalText(function.file) << ':' << function.line;
    out_ << '\n';
  }

  cli::Output &out_;
  const reader::Trace &trace_;
  NameCache names_;
  LinePrinter lines_;
  reader::Values values_{reader::Values::Text};
  const reader::Process *process_ = nullptr;
};

int stack(const Options &options) {
  if (options.lines < 0)
    throw cli::Failure("--lines needs a number from 0 up");
  Query query(options.query);
  if (!options.query.filters.thinsCalls())
    query.selection().lastCalls = options.lines;
  const std::vector<reader::Thread> &threads = query.trace().threads();
  const bool showsEnded = options.all || !query.selection().tids.empty() ||
                          !options.query.filters.to.empty() ||
                          std::ranges::all_of(threads, &reader::Thread::ended);

  cli::Output out(options.text.terminal);
  StackPrinter printer(out, query.trace(), options.text.fullNames);
  cli::Progress progress(&out);
  std::uint64_t shown = 0, leftOut = 0;
  for (const reader::Thread &thread : threads) {
    if (thread.ended && !showsEnded) {
      ++leftOut;
      continue;
    }
    Ending ending(options.lines);
    reader::ThreadCursor cursor(query.trace(), thread, query.selection(), ending,
                                std::ref(progress));
    while (cursor.advance()) {
    }
    if (ending.open.empty() && ending.suspended.empty() && ending.lastLines.empty())
      continue;
    printer.print(thread, ending);
    ++shown;
  }
  progress.wipe();
  if (leftOut != 0)
    out.print("\n{} had ended; --all shows every thread\n", counted(leftOut, "thread"));
  out.finish();
  query.setSelectedAny(shown != 0);
  query.finish();
  return 0;
}

} // namespace

cli::Command stackCommand() {
  const auto options = std::make_shared<Options>();
  cli::Command command{
      .name = "stack",
      .summary = "Show each thread's open calls and its last calls, as after a crash",
      .examples = "  trace-dump stack                       where the program died, or is now\n"
                  "  trace-dump stack --lines 50 --tid 4711\n"
                  "  trace-dump stack --to 1.5s             what every thread was doing then",
      .options = {{"-n,--lines N", &options->lines,
                   "How many of the last lines to show; 10 by default"},
                  {"--all", &options->all, "Show threads that had ended too"}},
      .run = [options] { return stack(*options); }};
  options->text.addOptions(command.options);
  options->query.addOptions(command.options);
  return command;
}

} // namespace weft::dump

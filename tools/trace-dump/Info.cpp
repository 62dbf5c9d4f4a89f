// `trace-dump info`: what was recorded, where and when, without reading the calls.
#include "tools/cli/Text.h"
#include "tools/trace-dump/Commands.h"
#include "tools/trace-dump/Query.h"
#include "tools/trace-dump/Units.h"

#include <ctime>

namespace weft::dump {
namespace {

using cli::jsonString;

struct Options {
  QueryOptions query;
  cli::Output::Terminal terminal;
  std::string format = "text";
  bool verify = false;
};

class CallCounter : public reader::Visitor {
public:
  explicit CallCounter(std::vector<reader::Thread> &threads) : threads_(threads) {}
  void beginThread(const reader::Thread &thread) override {
    calls_ = &threads_[thread.index].calls;
  }
  void enter(const reader::Call &call) override { *calls_ += call.isFirstStretch(); }

private:
  std::vector<reader::Thread> &threads_;
  std::uint64_t *calls_ = nullptr;
};

// The chunks' headers have the counts, unless they are in doubt or a filter changes them.
std::vector<reader::Thread> selectedThreads(const Options &options, Query &query) {
  std::vector<reader::Thread> threads = query.trace().threads();
  if (options.verify || options.query.filters.choosesCalls()) {
    for (reader::Thread &thread : threads)
      thread.calls = 0;
    CallCounter counter(threads);
    query.walk(counter);
  }
  std::erase_if(threads, [&](const auto &thread) { return !query.selection().includes(thread); });
  return threads;
}

std::string utcTime(std::uint64_t unixNs) {
  const auto seconds = static_cast<std::time_t>(unixNs / 1'000'000'000);
  std::tm parts{};
  char text[40] = "";
  std::strftime(text, sizeof text, "%F %T", gmtime_r(&seconds, &parts));
  return fmt::format("{}.{:03} UTC", text, unixNs / 1'000'000 % 1000);
}

std::uint64_t callsOf(std::span<const reader::Thread> threads) {
  std::uint64_t calls = 0;
  for (const reader::Thread &thread : threads)
    calls += thread.calls;
  return calls;
}

void printText(cli::Output &out, const reader::Process &process,
               std::span<const reader::Thread> threads) {
  const auto field = [&](std::string_view name, std::string_view text) {
    if (!text.empty())
      out.print("{:<9} {}\n", name, cli::terminalText(text));
  };
  std::string command;
  for (const std::string &argument : process.arguments)
    command += (command.empty() ? "" : " ") + cli::shellWord(argument);
  const std::uint64_t calls = callsOf(threads);
  field("file", process.path);
  field("program", process.program);
  field("command", command);
  field("process",
        fmt::format("{} on {}, child of {}", process.pid, process.host, process.parentPid));
  field("options", process.options);
  field("started", utcTime(process.startUnixNs));
  field("duration", DurationText(process.endNs - process.startNs).trimmed());
  field("state", describeState(process));
  field("clock", process.usesCycleCounter ? "cycle counter" : "monotonic");
  field("hook", process.hookNs > 0 ? fmt::format("{:.1f} ns a call", process.hookNs) : "");
  field("calls", std::to_string(calls));
  field("lost", counted(process.lostEvents, "event"));
  field("size",
        counted(process.fileBytes, "byte") +
            (calls == 0 ? ""
                        : fmt::format(", {:.2f} a call", static_cast<double>(process.fileBytes) /
                                                             static_cast<double>(calls))));
  field("threads", std::to_string(threads.size()));
  if (!threads.empty())
    out << "      tid       calls        from          to  name\n";
  for (const reader::Thread &thread : threads)
    out.print("{:9} {:11} {} {}  {}\n", thread.tid, thread.calls,
              DurationText(thread.startNs).aligned(), DurationText(thread.endNs).aligned(),
              cli::terminalText(thread.name));
}

void printJson(cli::Output &out, const reader::Process &process,
               std::span<const reader::Thread> threads) {
  constexpr const char *Endings[] = {"unknown", "exit", "_exit", "exec", "signal"};
  out.print(
      R"(  {{"file": {}, "program": {}, "host": {}, "pid": {}, "parent_pid": {}, )"
      R"("options": {}, "start_unix_ns": {}, "start_ns": {}, "end_ns": {}, "finished": {}, )"
      R"("ending": "{}", "signal": {}, "running": {}, "calls": {}, "lost_events": {}, "bytes": {}, "arguments": [)",
      jsonString(process.path), jsonString(process.program), jsonString(process.host), process.pid,
      process.parentPid, jsonString(process.options), process.startUnixNs, process.startNs,
      process.endNs, process.finished, Endings[static_cast<int>(process.ending)], process.signal,
      process.isRunning, callsOf(threads), process.lostEvents, process.fileBytes);
  for (std::string_view separator; const std::string &argument : process.arguments)
    out << std::exchange(separator, ", ") << jsonString(argument);
  out << ']' << (process.hookNs > 0 ? fmt::format(", \"hook_ns\": {:.3f}", process.hookNs) : "");
  out << ", \"threads\": [";
  for (std::string_view separator; const reader::Thread &thread : threads)
    out.print(
        "{}\n   {{\"tid\": {}, \"name\": {}, \"calls\": {}, \"start_ns\": {}, \"end_ns\": {}}}",
        std::exchange(separator, ","), thread.tid, jsonString(thread.name), thread.calls,
        thread.startNs, thread.endNs);
  out << "]}";
}

int info(Options &options) {
  Query query(options.query);
  const std::vector<reader::Thread> threads = selectedThreads(options, query);
  const std::vector<reader::Process> &processes = query.trace().processes();
  const bool isJson = options.format == "json";
  options.terminal.noPager |= isJson;
  cli::Output out(options.terminal);
  out << (isJson ? "{\"processes\": [\n" : "");
  for (const reader::Process &process : processes) {
    if (&process != processes.data())
      out << (isJson ? ",\n" : "\n");
    (isJson ? printJson : printText)(
        out, process, std::ranges::equal_range(threads, &process, {}, &reader::Thread::process));
  }
  const Drops &drops = query.takeDrops();
  if (isJson) {
    out << "],\n \"dropped\": " << drops.json()
        << ",\n \"problems\": " << problemsAsJson(query.trace()) << "}\n";
  } else if (processes.size() > 1) {
    out.print("\nin all    {}, {}, {}\n", counted(processes.size(), "process"),
              counted(threads.size(), "thread"), counted(callsOf(threads), "call"));
  }
  if (!isJson)
    out << drops.legend(SIZE_MAX);
  out.finish();
  query.finish(/*allProblems=*/true);
  return 0;
}

} // namespace

cli::Command infoCommand() {
  const auto options = std::make_shared<Options>();
  cli::Command command{
      .name = "info",
      .summary = "Show a trace's processes and threads, and whether it is whole",
      .examples = "  trace-dump info\n"
                  "  trace-dump info --verify server.812.weft  look for damage in every chunk",
      .options = {{"--format", &options->format, "text by default", {"text", "json"}},
                  {"--verify", &options->verify, "Read and check the whole trace"},
                  {"--no-pager", &options->terminal.noPager, "Do not use $PAGER on a terminal"}},
      .run = [options] { return info(*options); }};
  options->query.addOptions(command.options);
  return command;
}

} // namespace weft::dump

// `trace-dump replay`: every call, in the order in which they happened.
#include "tools/trace-dump/CallFinder.h"
#include "tools/trace-dump/Commands.h"
#include "tools/trace-dump/LinePrinter.h"
#include "tools/trace-dump/LineStream.h"

#include <queue>

namespace weft::dump {
namespace {

struct Options {
  QueryOptions query;
  FindOptions find;
  TextOptions text;
  bool noFold = false, byThread = false, bare = false, time = false, source = false;
};

class Replay {
public:
  explicit Replay(const Options &options)
      : options_(options), query_(options.query),
        found_(options.find.empty() ? std::vector<Found>() : findCalls(options.find, query_)),
        out_(options.text.terminal),
        printer_(out_, query_.trace(), options.text.fullNames,
                 {.duration = !options.bare, .time = options.time, .source = options.source}) {}

  void run() {
    if (options_.byThread || options_.bare)
      printEachThread();
    else
      printInOrderOfTime();
    out_.finish();
    query_.setSelectedAny(printed_ > 0);
    query_.finish();
  }

private:
  const std::vector<reader::Thread> &threads() const { return query_.trace().threads(); }

  // Under -t, neighbours may be far apart, and each call's own time is what is asked for.
  bool folds() const { return !options_.noFold && options_.query.filters.minTime.empty(); }

  const Found *foundIn(const reader::Thread &thread) const {
    return found_.empty() ? nullptr : &found_[thread.index];
  }

  void printEachThread() {
    cli::Progress progress(&out_);
    for (const reader::Thread &thread : threads()) {
      LineStream stream(query_, thread, folds(), std::ref(progress), foundIn(thread));
      if (threads().size() > 1 && stream.front())
        out_ << (printed_ > 0 ? "\n# " : "# ") << describeThread(query_.trace(), thread) << '\n';
      for (; const Line *line = stream.front(); stream.pop())
        print(*line, thread);
    }
  }

  // A thread is opened when its time comes, and closed at its end.
  void printInOrderOfTime() {
    cli::Progress progress(&out_);
    using Turn = std::pair<std::uint64_t, std::uint32_t>;
    std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
    for (const reader::Thread &thread : threads())
      turns.emplace(thread.startNs, thread.index);
    std::vector<std::unique_ptr<LineStream>> streams(threads().size());
    while (!turns.empty()) {
      const reader::Thread &thread = threads()[turns.top().second];
      turns.pop();
      std::unique_ptr<LineStream> &stream = streams[thread.index];
      if (!stream)
        stream = std::make_unique<LineStream>(query_, thread, folds(), std::ref(progress),
                                              foundIn(thread));
      const Line *line = stream->front();
      for (; line && (turns.empty() || Turn(line->ns, thread.index) < turns.top());
           stream->pop(), line = stream->front())
        print(*line, thread);
      if (line)
        turns.emplace(line->ns, thread.index);
      else
        stream.reset();
    }
  }

  void print(const Line &line, const reader::Thread &thread) {
    if (printed_++ == 0 && !options_.bare)
      printer_.printHeading();
    printer_.print(line, thread);
  }

  const Options &options_;
  Query query_;
  const std::vector<Found> found_;
  cli::Output out_;
  LinePrinter printer_;
  std::uint64_t printed_ = 0;
};

} // namespace

cli::Command replayCommand() {
  const auto options = std::make_shared<Options>();
  cli::Command command{
      .name = "replay",
      .summary = "Show the calls in order, as code",
      .examples =
          "  trace-dump                                the newest run in this directory\n"
          "  trace-dump replay -F 'shop::Cart::*' -D 2 these methods and their direct callees\n"
          "  trace-dump replay -t 2ms out/             where the time went\n"
          "  trace-dump replay -C shop::Db::write      how a function was reached",
      .options = {{"--no-fold", &options->noFold, "Show each of a run of equal calls"},
                  {"--by-thread", &options->byThread, "Show one thread after another"},
                  {"--bare", &options->bare, "As --by-thread, without durations or thread ids"},
                  {"--time", &options->time, "Show when each line happened"},
                  {"--source", &options->source, "Show each function's file and line"}},
      .run = [options] {
        Replay(*options).run();
        return 0;
      }};
  options->find.addOptions(command.options);
  options->text.addOptions(command.options);
  options->query.addOptions(command.options);
  return command;
}

} // namespace weft::dump

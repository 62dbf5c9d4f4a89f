// Fuzzes the trace reader and trace-dump's commands. An input is a trace file, and its checksum
// chooses the filters and the command. `diff` compares it with $OTHER_TRACE. Link it with
// TraceMutator.cpp.
#include "common/format/Format.h"
#include "test/fuzz/MemoryFile.h"
#include "tools/trace-dump/Commands.h"

#include <weft/reader.hpp>

#include <cassert>
#include <random>
#include <ranges>

namespace weft::fuzz {
namespace {

// Checks what Visitor promises.
class Checker : public reader::Visitor {
public:
  void enter(const reader::Call &call) override {
    assert(call.depth == open_.size() && call.startNs >= nowNs_);
    nowNs_ = call.startNs;
    open_.push_back(call.function);
    unfinished_ += call.isFirstStretch();
    values_.arguments(call);
  }
  void leave(const reader::Call &call) override {
    assert(!open_.empty() && open_.back() == call.function);
    assert(call.endNs >= nowNs_ && call.calleesNs <= call.durationNs());
    nowNs_ = call.endNs;
    open_.pop_back();
    abandon(call);
  }
  void abandon(const reader::Call &call) override {
    unfinished_ -= call.isLastStretch();
    values_.result(call);
  }
  void note(const reader::Note &note) override { assert(note.depth == open_.size()); }
  void endThread(const reader::Thread & /*thread*/) override {
    assert(open_.empty() && unfinished_ == 0);
    nowNs_ = 0;
  }

private:
  std::vector<const reader::Function *> open_;
  reader::Values values_{reader::Values::Json};
  std::uint64_t nowNs_ = 0;
  std::int64_t unfinished_ = 0;
};

reader::Selection randomSelection(std::mt19937 &random, const reader::Trace &trace) {
  constexpr const char *Pointcuts[] = {"shop,main", "*::sell,yield", "exception:*",
                                       "*e*,-exception:*"};
  const auto sometimes = [&](std::uint64_t limit, std::uint64_t otherwise) {
    return random() % 4 == 0 ? random() % (limit + 1) : otherwise;
  };
  const std::uint64_t endNs = trace.processes().front().endNs;
  reader::Selection selection;
  for (auto *set : {&selection.only, &selection.drop, &selection.hide, &selection.pathsTo})
    if (random() % 4 == 0)
      *set = trace.match(Pointcuts[random() % std::size(Pointcuts)]);
  selection.levels = sometimes(4, selection.levels);
  selection.minNs = sometimes(2000, 0);
  selection.fromNs = sometimes(endNs, 0);
  selection.toNs = sometimes(endNs, selection.toNs);
  selection.lastCalls = sometimes(4, selection.lastCalls);
  return selection;
}

void runCommand(std::mt19937 &random, const std::string &path) {
  constexpr std::string_view Commands[] = {"replay --source --time",
                                           "replay --where count>1",
                                           "replay --object Outlet#1",
                                           "replay --exception std::exception+",
                                           "report",
                                           "report --by thread --format=json",
                                           "report -f all",
                                           "graph",
                                           "graph -f all",
                                           "stack --all",
                                           "objects",
                                           "objects -D 4",
                                           "info",
                                           "diff",
                                           "export --format=perfetto",
                                           "export --format=chrome",
                                           "export --format=folded",
                                           "export --format=pprof",
                                           "export --format=callgrind",
                                           "export --format=dot",
                                           "export --format=events",
                                           "export --format=jsonl",
                                           "export --format=csv",
                                           "export --format=html"};
  const std::string_view command = Commands[random() % std::size(Commands)];
  std::vector<std::string> words{"trace-dump"};
  for (const auto word : std::views::split(command, ' '))
    words.emplace_back(word.begin(), word.end());
  if (command == "diff")
    words.emplace_back(std::getenv("OTHER_TRACE") ? std::getenv("OTHER_TRACE") : path);
  words.push_back(path);
  std::vector<char *> arguments;
  arguments.reserve(words.size());
  for (std::string &word : words)
    arguments.push_back(word.data());
  cli::runProgram(dump::program(), arguments);
}

} // namespace
} // namespace weft::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size) {
  using namespace weft;
  const std::string path = fuzz::pathOfFileWith({data, size});
  std::mt19937 random(format::checksum({data, size}));
  try {
    const reader::Trace trace({path});
    fuzz::Checker checker;
    trace.walk({}, checker);
    for (int round = 0; round < 3; ++round)
      trace.walk(fuzz::randomSelection(random, trace), checker);
  } catch (const reader::Error &error) {
    assert(*error.what() != '\0');
  }
  fuzz::runCommand(random, path);
  return 0;
}

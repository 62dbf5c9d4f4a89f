// The reader against the writer: random programs, filters, recovery and damage.
#include "test/unit/reader/TraceBuilder.h"

#include <weft/reader.hpp>

#include <random>

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace weft::test {
namespace {

using reader::Exit;
using reader::Selection;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Log = std::vector<std::string>;

std::string describe(std::uint32_t depth, std::string_view name, std::uint64_t start,
                     std::uint64_t end, std::uint64_t self, Exit exit, std::string_view data) {
  return fmt::format("{} {} {}-{} self {} {}{}", depth, name, start, end, self,
                     reader::exitName(exit), data);
}

// A line for each call as it ends, and for each note. It also checks that calls nest.
class Logger : public reader::Visitor {
public:
  void enter(const reader::Call &call) override {
    EXPECT_EQ(call.depth, open_.size());
    EXPECT_EQ(call.caller, open_.empty() ? nullptr : open_.back());
    open_.push_back(call.function);
    calls += call.isFirstStretch();
  }
  void leave(const reader::Call &call) override {
    EXPECT_EQ(call.function, open_.back());
    open_.pop_back();
    ends += call.isLastStretch();
    log.push_back(describe(call.depth, call.function->name, call.startNs, call.endNs, call.selfNs(),
                           call.exit, std::string(call.entryData()).append(call.exitData())) +
                  (call.inherited ? " inherited" : "") + (call.estimated ? " estimated" : ""));
  }
  void abandon(const reader::Call &call) override {
    ends += call.isLastStretch();
    log.push_back(fmt::format("abandoned {} after {}", call.function->name, call.runningNs()));
  }
  void note(const reader::Note &note) override {
    log.push_back(fmt::format("{} note {}", note.depth, note.data));
  }
  void endThread(const reader::Thread & /*thread*/) override {
    EXPECT_THAT(open_, IsEmpty());
    EXPECT_EQ(calls, ends);
  }

  Log log;
  std::uint64_t calls = 0, ends = 0;

private:
  std::vector<const reader::Function *> open_;
};

Log logOf(const reader::Trace &trace, const Selection &selection = {}) {
  Logger logger;
  trace.walk(selection, logger);
  return logger.log;
}

Log logOf(const TraceBuilder &builder, const Selection &selection = {}) {
  const Folder folder;
  const reader::Trace trace({folder.write(builder.bytes())});
  Log log = logOf(trace, selection);
  EXPECT_THAT(trace.problems(), IsEmpty());
  return log;
}

Log logOf(const Script &script, const Selection &selection = {}) {
  TraceBuilder builder;
  builder.addFunctions(9);
  builder.addChunk(1, script.events);
  return logOf(builder, selection);
}

// What a thread did, as a tree.
struct Node {
  std::uint32_t function = 0;
  std::uint64_t start = 0, end = 0;
  Exit exit = Exit::Return;
  std::string entryData, exitData;
  std::vector<Node> callees;
};

constexpr std::uint32_t Functions = 6;

class RandomProgram {
public:
  explicit RandomProgram(unsigned seed) : random_(seed) {
    while (script.events.size() < 150)
      roots.push_back(run(0));
  }

  std::uint64_t below(std::uint64_t limit) { return random_() % limit; }

  // Cuts the events into chunks, and leaves the last `buffers` pieces raw.
  void record(TraceBuilder &builder, std::uint32_t thread, std::size_t buffers = 0) {
    std::vector<std::span<const RawEvent>> pieces;
    for (std::span<const RawEvent> rest = script.events; !rest.empty();) {
      std::size_t size = std::min(1 + below(40), rest.size());
      size += size < rest.size() && rest[size].kind() == RawKind::Payload;
      pieces.push_back(rest.first(size));
      rest = rest.subspan(size);
    }
    for (std::size_t index = 0; index < pieces.size(); ++index)
      if (index + buffers < pieces.size())
        builder.addChunk(thread, pieces[index]);
      else
        builder.addBuffer(thread, pieces[index]);
  }

  Script script;
  std::vector<Node> roots;
  std::uint64_t now = 0;

private:
  std::uint64_t later() { return now += below(8) == 0 ? below(30'000) : below(200); }

  Node run(unsigned depth) {
    Node node{.function = static_cast<std::uint32_t>(1 + below(Functions)), .start = later()};
    script.enter(node.function, node.start);
    if (below(5) == 0)
      script.with(node.entryData = fmt::format(" in{}", below(100)));
    for (std::uint64_t count = depth < 7 ? below(depth == 0 ? 6 : 3) : 0; count > 0; --count)
      node.callees.push_back(run(depth + 1));
    node.end = later();
    node.exit = below(10) == 0 ? Exit::Throw : Exit::Return;
    script.leave(node.end, node.exit == Exit::Throw ? RawKind::Throw : RawKind::Return);
    if (below(5) == 0)
      script.with(node.exitData = " out");
    return node;
  }

  std::mt19937 random_;
};

// The filters as the manual defines them, on the whole tree at once.
class Oracle {
public:
  Oracle(const std::vector<Node> &roots, const Selection &selection) : selection_(selection) {
    for (const Node &root : roots)
      visit(root, 0, !selection.only);
  }

  Log log;

private:
  struct Outcome {
    std::uint64_t shownNs = 0;
    bool reachesTarget = false;
  };

  Outcome visit(const Node &node, std::uint32_t depth, bool inside) {
    const auto isIn = [&](const auto &set) { return set && set->has({.index = node.function}); };
    if (isIn(selection_.drop) || node.end < selection_.fromNs || node.start > selection_.toNs)
      return {};
    const std::uint64_t start = std::max(node.start, selection_.fromNs);
    const std::uint64_t end = std::min(node.end, selection_.toNs);
    if (end - start < selection_.minNs)
      return {};
    inside |= isIn(selection_.only);
    const bool mayShow = inside && !isIn(selection_.hide) && depth < selection_.levels;
    Outcome outcome{.reachesTarget = !selection_.pathsTo || (inside && isIn(selection_.pathsTo))};
    for (const Node &callee : node.callees) {
      const Outcome below = visit(callee, depth + mayShow, inside);
      outcome.shownNs += below.shownNs;
      outcome.reachesTarget |= below.reachesTarget;
    }
    if (!mayShow || !outcome.reachesTarget)
      return outcome;
    const bool ends = node.end == end;
    log.push_back(describe(depth, fmt::format("f{}", node.function), start, end,
                           end - start - outcome.shownNs, ends ? node.exit : Exit::Open,
                           node.entryData + (ends ? node.exitData : "")));
    return {end - start, true};
  }

  const Selection &selection_;
};

reader::FunctionSet setOf(std::uint32_t function, std::uint32_t functions) {
  std::vector<bool> members(functions + 1);
  members[function] = true;
  return reader::FunctionSet(members);
}

Selection randomSelection(RandomProgram &program) {
  Selection selection;
  for (auto *set : {&selection.only, &selection.drop, &selection.hide, &selection.pathsTo})
    if (program.below(4) == 0)
      *set = setOf(1 + program.below(Functions), Functions);
  if (program.below(4) == 0)
    selection.levels = 1 + program.below(4);
  if (program.below(4) == 0)
    selection.minNs = program.below(3000);
  if (program.below(2) == 0)
    selection.fromNs = program.below(program.now);
  if (program.below(2) == 0)
    selection.toNs = selection.fromNs + program.below(program.now / 2);
  return selection;
}

TEST(Reader, GivesBackWhatWasWrittenInAnyOrderOfBlocks) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    TraceBuilder builder;
    builder.addFunctions(Functions);
    Log expected;
    for (std::uint32_t thread = 1; thread <= 3; ++thread) {
      RandomProgram program(seed * 3 + thread);
      program.record(builder, thread, seed % 2 == 0 ? 0 : program.below(20));
      std::ranges::copy(Oracle(program.roots, {}).log, std::back_inserter(expected));
    }
    std::shuffle(builder.blocks.begin() + 1, builder.blocks.end(), std::mt19937(seed));
    ASSERT_EQ(logOf(builder), expected) << "seed " << seed;
  }
}

TEST(Reader, FiltersAsTheOracleDoesWhetherWalkedOrPulled) {
  const Folder folder;
  for (unsigned seed = 0; seed < 60; ++seed) {
    RandomProgram program(seed);
    TraceBuilder builder;
    builder.addFunctions(Functions);
    program.record(builder, 1);
    const reader::Trace trace({folder.write(builder.bytes())});
    for (unsigned round = 0; round < 30; ++round) {
      const Selection selection = randomSelection(program);
      const Log expected = Oracle(program.roots, selection).log;
      Logger walked, pulled;
      ASSERT_EQ(trace.walk(selection, walked), !expected.empty());
      ASSERT_EQ(walked.log, expected) << "seed " << seed << ", round " << round;
      for (reader::ThreadCursor cursor(trace, trace.threads()[0], selection, pulled);
           cursor.advance();) {
      }
      ASSERT_EQ(pulled.log, expected);
    }
  }
}

TEST(Reader, TellsOpenCallsFromThoseThatTheThreadsEndCutOff) {
  TraceBuilder builder;
  builder.addFunctions(2);
  builder.addChunk(1, Script().enter(1, 10).call(2, 20, 30).events);
  builder.addChunk(2, Script().enter(1, 10).call(2, 20, 30).events, format::ThreadEnded);
  builder.addClock(100);
  EXPECT_THAT(logOf(builder), ElementsAre("1 f2 20-30 self 10 return", "0 f1 10-100 self 80 open",
                                          "1 f2 20-30 self 10 return", "0 f1 10-30 self 10 jump"));
}

TEST(Reader, DoesNotCountCallsFromBeforeAFork) {
  const Script script = Script().enter(1, -100, RawKind::Inherit).call(2, 20, 30).leave(40);
  EXPECT_THAT(logOf(script),
              ElementsAre("1 f2 20-30 self 10 return", "0 f1 0-40 self 30 return inherited"));
}

TEST(Reader, OnlyARingCountsTheCallsThatAThreadStartsIn) {
  const Script script = Script().enter(1, 8, RawKind::Inherit).call(2, 20, 30).leave(40);
  for (const bool isRing : {false, true}) {
    TraceBuilder builder({.isRing = isRing});
    builder.addFunctions(2);
    builder.addChunk(1, script.events);
    EXPECT_EQ(logOf(builder).back(),
              isRing ? "0 f1 20-40 self 10 return" : "0 f1 8-40 self 22 return inherited");
  }
}

TEST(Reader, ReadsOnlyTheLastCallsBeforeTheEndOfARange) {
  TraceBuilder builder;
  builder.addFunctions(1);
  for (std::uint64_t ns = 0; ns < 100; ns += 10)
    builder.addChunk(1, Script().call(1, ns, ns + 5).events);
  EXPECT_THAT(logOf(builder, {.toNs = 62, .lastCalls = 2}),
              ElementsAre(HasSubstr("40-45"), HasSubstr("50-55"), HasSubstr("60-62")));
}

TEST(Reader, RefusesAStackBeyondItsLimit) {
  constexpr std::size_t Limit = 1 << 22, EventsInChunk = 1 << 17;
  TraceBuilder builder;
  builder.addFunctions(1);
  std::vector<RawEvent> events(EventsInChunk);
  for (std::uintptr_t depth = 0; depth <= Limit;) {
    for (RawEvent &event : events)
      event = {RawEvent::describe(RawKind::Enter, 1, (1UL << 32) - 16 * depth++), FirstTick};
    builder.addChunk(1, events);
  }
  const Folder folder;
  const reader::Trace trace({folder.write(builder.bytes())});
  reader::Visitor visitor;
  EXPECT_THAT([&] { trace.walk({}, visitor); },
              testing::ThrowsMessage<reader::Error>(HasSubstr("more than 4194304 calls")));
}

TEST(Reader, KeepsTheNotesOfCallsThatProveLongEnough) {
  Script script;
  script.enter(1, 0).note(1).with("early").enter(2, 2).note(3).with("lost").leave(4).leave(500);
  EXPECT_THAT(logOf(script, {.minNs = 100}),
              ElementsAre("1 note early", "0 f1 0-500 self 500 return"));
}

TEST(Reader, PathsToAFunctionHaveOnlyItsOwnNotes) {
  Script script;
  script.note(0).with("top").enter(1, 0).enter(2, 2).note(3).with("own").leave(4);
  script.note(5).with("caller's").leave(6);
  Selection selection;
  selection.pathsTo = setOf(2, 9);
  EXPECT_THAT(logOf(script, selection),
              ElementsAre("2 note own", "1 f2 2-4 self 2 return", "0 f1 0-6 self 4 return"));
}

Script twoFibers() {
  Script script;
  script.enter(1, 0).switchTo(1, 10).enter(2, 10).enter(3, 20).switchTo(0, 30);
  script.call(5, 40, 50).switchTo(2, 60).enter(4, 60).switchTo(0, 70).call(5, 80, 90);
  return script.switchTo(1, 100).leave(110).call(5, 120, 130).leave(140);
}

TEST(Reader, TakesASuspendedFibersCallsOffTheStack) {
  EXPECT_THAT(logOf(twoFibers()),
              ElementsAre("2 f3 20-30 self 10 suspended", "1 f2 10-30 self 10 suspended",
                          "1 f5 40-50 self 10 return", "1 f4 60-70 self 10 suspended",
                          "1 f5 80-90 self 10 return", "2 f3 100-110 self 10 return",
                          "2 f5 120-130 self 10 return", "1 f2 100-140 self 20 return",
                          "0 f1 0-140 self 50 open", "abandoned f4 after 10"));
}

TEST(Reader, RecoversFibersThatEarlierChunksSuspended) {
  const Script script = twoFibers();
  const std::span<const RawEvent> events = script.events;
  for (std::size_t cut = 1; cut < events.size(); ++cut) {
    TraceBuilder builder;
    builder.addFunctions(9);
    builder.addChunk(1, events.first(cut));
    builder.addBuffer(1, events.subspan(cut));
    EXPECT_EQ(logOf(builder), logOf(script)) << "cut at " << cut;
  }
}

TEST(Reader, KnowsAStackDeeperThanAChunkLists) {
  constexpr std::uint64_t Depth = 5000;
  Script script;
  for (std::uint64_t level = 0; level < Depth; ++level)
    script.enter(1 + level % 2, level);
  for (std::uint64_t level = 0; level < Depth; ++level)
    script.leave(Depth + level);
  TraceBuilder builder;
  builder.addFunctions(2);
  for (std::size_t first = 0; first < 2 * Depth; first += 500)
    if (const auto piece = std::span(script.events).subspan(first, 500); first <= Depth)
      builder.addChunk(1, piece);
    else
      builder.addBuffer(1, piece);
  EXPECT_EQ(logOf(builder), logOf(script));
  const Selection range{.fromNs = Depth + 700, .toNs = Depth + 701};
  EXPECT_EQ(logOf(builder, range), logOf(script, range));
}

TEST(Reader, EstimatesBetweenReadingsAndChargesAStallToTheLastStep) {
  Script script;
  script.enter(1, 0).call(2, 100, 130).call(2, Untimed, Untimed).call(2, 460, 490);
  script.call(2, Untimed, Untimed).call(2, Untimed, 5'000'000).leave(5'000'100);
  const Log log = logOf(script);
  // f1 takes 100 ns between calls and f2 takes 30, which is 230 of the 330 that passed.
  EXPECT_EQ(log[1], "1 f2 273-316 self 43 return estimated");
  // The steps before a stall take their usual time, and no part of it.
  EXPECT_THAT(log[4], testing::MatchesRegex("1 f2 720-5000000 .* estimated"));
}

TEST(Reader, EstimatesAStepFromStepsBetweenTheSameEvents) {
  Script script;
  // f1 takes long before its first call, and 10 ns between calls.
  script.enter(1, 0).call(2, 1000, 1030).call(2, 1040, 1070).call(2, Untimed, Untimed);
  script.call(2, 1120, 1150).leave(1200);
  EXPECT_EQ(logOf(script)[2], "1 f2 1080-1110 self 30 return estimated");
}

class Damage : public testing::Test {
protected:
  Damage() {
    builder.addFunctions(Functions);
    RandomProgram(1).record(builder, 1);
    whole = builder.bytes();
    const reader::Trace trace({folder.write(whole)});
    wholeCalls = trace.threads()[0].calls;
  }

  // The calls that begin in the blocks that lie outside these bytes.
  std::uint64_t callsOutside(std::size_t begin, std::size_t end) const {
    std::uint64_t calls = 0;
    std::size_t offset =
        sizeof(format::FileHeader) + builder.blocks[0].size() + builder.blocks[1].size();
    for (const std::string &block : std::span(builder.blocks).subspan(2)) {
      format::ChunkHeader header;
      std::memcpy(&header, &block[sizeof(format::BlockHeader)], sizeof header);
      if (offset >= end || offset + block.size() <= begin)
        calls += header.calls;
      offset += block.size();
    }
    return calls;
  }

  void expectIntactChunks(const std::string &bytes, std::size_t begin, std::size_t end) const {
    const reader::Trace trace({folder.write(bytes)});
    Logger logger;
    trace.walk({}, logger);
    EXPECT_EQ(logger.calls, callsOutside(begin, end)) << "bytes " << begin << " to " << end;
    EXPECT_THAT(trace.problems(), testing::Not(IsEmpty())) << "bytes " << begin << " to " << end;
  }

  Folder folder;
  TraceBuilder builder;
  std::string whole;
  std::uint64_t wholeCalls = 0;
};

TEST_F(Damage, TruncationAnywhereKeepsTheChunksBefore) {
  for (std::size_t size = sizeof(format::FileHeader); size < whole.size(); ++size)
    expectIntactChunks(whole.substr(0, size), size, whole.size());
}

TEST_F(Damage, AWrongByteAnywhereCostsOneBlock) {
  for (std::size_t at = sizeof(format::FileHeader); at < whole.size(); ++at) {
    std::string bytes = whole;
    bytes[at] = static_cast<char>(bytes[at] ^ 1 << at % 8);
    expectIntactChunks(bytes, at, at + 1);
  }
}

TEST_F(Damage, BytesCutOutCostOnlyTheirBlock) {
  const std::size_t at = whole.find(builder.blocks[3]) + 40;
  expectIntactChunks(std::string(whole).erase(at, 30), at, at + 30);
}

TEST_F(Damage, AWipedFileHeaderCostsNoCalls) {
  expectIntactChunks(std::string(whole).replace(0, 16, 16, '\0'), 0, 16);
}

TEST_F(Damage, AMissingChunkIsNamedByThreadAndTime) {
  builder.blocks.erase(builder.blocks.begin() + 4);
  EXPECT_THAT(reader::Trace({folder.write(builder.bytes())}).problems(),
              ElementsAre(HasSubstr("the calls of thread 101 from 0.0")));
}

TEST_F(Damage, ANewerVersionIsRefusedByName) {
  whole[offsetof(format::FileHeader, version)] = 9;
  EXPECT_THAT([&] { reader::Trace({folder.write(whole)}); },
              testing::ThrowsMessage<reader::Error>(HasSubstr("format version 9")));
}

TEST_F(Damage, AFileThatShrinksWhileOpenLosesOnlyItsEnd) {
  const std::string path = folder.write(whole);
  const reader::Trace trace({path});
  std::filesystem::resize_file(path, whole.size() / 2);
  Logger logger;
  trace.walk({}, logger);
  EXPECT_EQ(logger.calls, callsOutside(whole.size() / 2, whole.size()));
  EXPECT_LT(logger.calls, wholeCalls);
}

TEST(Reader, LosesNothingWithAChunkThatTheRecorderDiedWriting) {
  const Script script = Script().enter(1, 0).call(2, 10, 20).leave(30);
  TraceBuilder dead, other;
  dead.addFunctions(2);
  dead.addBuffer(1, script.events);
  other.addChunk(1, script.events);
  const Folder folder;
  for (std::size_t size = 0; size <= other.blocks[1].size(); ++size) {
    const reader::Trace trace({folder.write(dead.bytes() + other.blocks[1].substr(0, size))});
    EXPECT_EQ(logOf(trace), logOf(script)) << size;
    EXPECT_THAT(trace.problems(), IsEmpty()) << size;
  }
}

std::string oneCall(const TraceBuilder::Identity &identity, const FunctionFacts &function) {
  TraceBuilder builder(identity);
  builder.addFunctions({function});
  builder.addChunk(1, Script().call(1, 10, 20).events);
  return builder.bytes();
}

TEST(Reader, UsesTheMonotonicClockWithinARunAndTheTimeOfDayBetweenHosts) {
  const Folder folder;
  folder.write(oneCall({.startUnixNs = 5000}, {.symbol = "parent"}), "a.weft");
  folder.write(oneCall({.pid = 8, .startUnixNs = 1, .startMonotonicNs = FirstTick + 300},
                       {.symbol = "child"}),
               "b.weft");
  folder.write(
      oneCall({.startUnixNs = 5100, .startMonotonicNs = 77, .host = "there"}, {.symbol = "remote"}),
      "c.weft");
  EXPECT_THAT(logOf(reader::Trace(Log{folder.path(), folder.path() + "/a.weft"})),
              ElementsAre("0 parent 10-20 self 10 return", "0 remote 110-120 self 10 return",
                          "0 child 310-320 self 10 return"));
}

TEST(Reader, TakesOneFileOfAProcessFromADirectory) {
  const Folder folder;
  const std::string first = folder.write(oneCall({.snapshot = 1}, {.symbol = "first"}), "1.weft");
  const std::string last = folder.write(oneCall({.snapshot = 2}, {.symbol = "last"}), "2.weft");
  EXPECT_THAT(logOf(reader::Trace({folder.path()})), ElementsAre(HasSubstr("last")));
  folder.write(oneCall({}, {.symbol = "own"}));
  const reader::Trace trace({folder.path()});
  EXPECT_THAT(logOf(trace), ElementsAre(HasSubstr("own")));
  EXPECT_THAT(trace.snapshotsLeftOut(), ElementsAre(first, last));
  EXPECT_THAT(reader::Trace(Log{first, last}).problems(), ElementsAre(HasSubstr("count twice")));
}

TEST(Reader, MergesCopiesOfAnExternalFunctionOnly) {
  TraceBuilder builder;
  builder.addFunctions({{.symbol = "shared", .file = "/a.h", .signature = "one"},
                        {.symbol = "shared", .file = "/copy/a.h", .signature = "other"},
                        {.symbol = "shared", .flags = UnwovenCopy},
                        {.symbol = "local", .file = "/a.c", .flags = LocalSymbol},
                        {.symbol = "local", .file = "/b.c", .flags = LocalSymbol}});
  builder.addChunk(1, Script().call(1, 1, 2).call(2, 3, 4).call(4, 5, 6).call(5, 7, 8).events);
  const Folder folder;
  const reader::Trace trace({folder.write(builder.bytes())});
  struct : reader::Visitor {
    void leave(const reader::Call &call) override {
      log.push_back(fmt::format("{} {} {}", call.function->index, call.signature(),
                                call.function->callsMayBeMissing));
    }
    Log log;
  } visitor;
  trace.walk({}, visitor);
  EXPECT_THAT(visitor.log, ElementsAre("1 one true", "1 other true", "2  false", "3  false"));
}

} // namespace
} // namespace weft::test

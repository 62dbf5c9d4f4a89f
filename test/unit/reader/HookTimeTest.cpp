// What the views say of the hooks' time and of dropped functions.
#include "test/unit/reader/TraceBuilder.h"
#include "tools/trace-dump/CallTree.h"
#include "tools/trace-dump/Drops.h"
#include "tools/trace-dump/Statistics.h"
#include "tools/trace-dump/TinyFunctions.h"

#include <gtest/gtest.h>

namespace weft::test {
namespace {

using namespace dump;

constexpr std::uint64_t Hook = 10'000; // picoseconds

// f1 calls f2, which makes 20,000 calls of f3, and then f4 for a millisecond.
reader::Trace busyTrace(float hookNs, std::uint64_t leafNs = 10, std::uint64_t lastLeafNs = 10,
                        const std::vector<format::DropRecord> &drops = {}) {
  Script script;
  std::uint64_t now = 0;
  script.enter(1, now).enter(2, now);
  for (int left = 20'000; left-- > 0;) {
    script.enter(3, now += 10);
    script.leave(now += left == 0 ? lastLeafNs : leafNs);
  }
  script.leave(now).call(4, now, now + 1'000'000).leave(now + 1'000'000);

  TraceBuilder builder;
  builder.addFunctions(4);
  if (hookNs != 0)
    builder.addHookCost(hookNs);
  const std::span events(script.events);
  builder.addChunk(1, events.first(1001));
  builder.addChunk(1, events.subspan(1001));
  if (!drops.empty())
    builder.addDrops(drops);
  return reader::Trace({Folder().write(builder.bytes())});
}

TEST(HookTime, IsSharedBetweenACallAndItsCaller) {
  const reader::Trace trace = busyTrace(10);
  RowStatistics statistics(trace);
  trace.walk({}, statistics);
  const auto &rows = statistics.rows();
  EXPECT_EQ(rows[2].totalHookPs, 10'000 * Hook);
  EXPECT_EQ(rows[1].totalHookPs, 20'000 * Hook + Hook / 2);
  EXPECT_EQ(rows[1].selfHookPs, 10'000 * Hook + Hook / 2);
  EXPECT_TRUE(isTotalDistorted(rows[1]) && isTotalDistorted(rows[2]));
  EXPECT_FALSE(isTotalDistorted(rows[0]) || isTotalDistorted(rows[3]));
  EXPECT_EQ(totalText(rows[2]).trimmed(), "<200.000 us");
  EXPECT_NEAR(HookShare(trace).add(rows).value().value_or(0), 0.2 / 1.4, 0.001);
}

TEST(HookTime, CountsCallsThatAFilterLeavesOut) {
  const reader::Trace trace = busyTrace(10);
  for (const reader::Selection &selection :
       {reader::Selection{.levels = 2}, {.minNs = 100}, {.hide = trace.match("f3")}}) {
    CallTree tree;
    trace.walk(selection, tree);
    EXPECT_EQ(tree.nodes()[2].selfHookPs, 20'000 * Hook + Hook / 2);
  }
  CallTree tree;
  trace.walk({.fromNs = 100'000, .toNs = 200'000}, tree);
  EXPECT_NEAR(HookShare(trace).add(tree.nodes()).value().value_or(0), 0.5, 0.001);
}

TEST(HookTime, IsUnknownIfTheTraceDoesNotSay) {
  const reader::Trace trace = busyTrace(0);
  RowStatistics statistics(trace);
  trace.walk({}, statistics);
  EXPECT_FALSE(HookShare(trace).add(statistics.rows()).value());
  EXPECT_EQ(HookShare(trace).add(statistics.rows()).legend(), "");
}

bool advisesDropping(const reader::Trace &trace) {
  RowStatistics statistics(trace);
  trace.walk({}, statistics);
  const Folder folder;
  cli::Output out(folder.path() + "/advice");
  pointOutTinyFunctions(out, trace, statistics);
  out.finish();
  return std::filesystem::file_size(folder.path() + "/advice") != 0;
}

TEST(TinyFunctions, SparesOneWithASlowCallOrMuchOfTheTime) {
  EXPECT_TRUE(advisesDropping(busyTrace(10)));
  EXPECT_FALSE(advisesDropping(busyTrace(10, 10, 1'000'000)));
  EXPECT_FALSE(advisesDropping(busyTrace(10, 10, 900'000)));
  EXPECT_FALSE(advisesDropping(busyTrace(10, 80)));
}

TEST(Drops, SayWhichAndWhen) {
  const reader::Trace trace =
      busyTrace(10, 10, 10,
                {{.function = 3,
                  .afterCalls = 7,
                  .periods = {{FirstTick + 100, FirstTick + 2000}, {.fromTick = FirstTick + 3000}}},
                 {.function = 2, .afterCalls = 1, .periods = {{.fromTick = FirstTick + 500}}}});
  const Drops drops(trace);
  EXPECT_EQ(drops.lines(1)[1], "  f3: after 7 calls, from 100 ns to 2.000 us, from 3.000 us on");
  EXPECT_EQ(drops.lines(1)[2], "  and 1 more; 'trace-dump info' lists them all");
  EXPECT_NE(drops.json().find(R"("after_calls": 1, "periods": [{"from_ns": 500, "to_ns": null}])"),
            std::string::npos);
  EXPECT_EQ(std::ranges::count_if(trace.functions(),
                                  [&](const auto &function) { return drops.has(function); }),
            2);
}

} // namespace
} // namespace weft::test

// The parts that trace-dump's commands share.
#include "test/unit/reader/TraceBuilder.h"
#include "tools/cli/Duration.h"
#include "tools/cli/Text.h"
#include "tools/reader/Inlined.h"
#include "tools/trace-dump/CallTree.h"
#include "tools/trace-dump/LinePrinter.h"
#include "tools/trace-dump/Statistics.h"
#include "tools/trace-dump/Units.h"

#include <random>

#include <gtest/gtest.h>

namespace weft::test {
namespace {

using namespace dump;

reader::Trace traceOf(const Script &script, bool isRing = false) {
  TraceBuilder builder({.isRing = isRing});
  builder.addFunctions(4);
  builder.addChunk(1, script.events);
  return reader::Trace({Folder().write(builder.bytes())});
}

TEST(Histogram, PercentilesAreWithinThreePerCent) {
  std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed): the test must repeat
  for (unsigned round = 0; round < 200; ++round) {
    Histogram histogram;
    std::vector<std::uint64_t> durations(1 + random() % 300);
    for (std::uint64_t &ns : durations)
      histogram.add(ns = random() >> (2 + random() % 62));
    std::ranges::sort(durations);
    EXPECT_EQ(histogram.min(), durations.front());
    EXPECT_EQ(histogram.max(), durations.back());
    for (const unsigned percent : {50, 99}) {
      const auto exact =
          static_cast<double>(durations[(durations.size() * percent + 99) / 100 - 1]);
      EXPECT_NEAR(static_cast<double>(histogram.percentile(percent)), exact, exact / 32);
    }
  }
  EXPECT_EQ(Histogram().percentile(50), 0U);
}

TEST(Units, ReadsAndWritesDurations) {
  EXPECT_EQ(cli::parseDuration("-t", "1.5ms"), 1'500'000U);
  EXPECT_EQ(cli::parseDuration("-t", "2 µs"), 2000U);
  EXPECT_EQ(cli::parseDuration("-t", "0"), 0U);
  EXPECT_EQ(cli::parseDuration("-t", "9007199254740993ns"), 9007199254740993U);
  for (const char *bad : {"", "2", "ms", "-1s", "1,5s", "nans", "infs", "1e30s", "2 weeks"})
    EXPECT_THROW(cli::parseDuration("-t", bad), cli::Failure) << bad;
  EXPECT_EQ(DurationText(0).aligned(), "       0 ns");
  EXPECT_EQ(DurationText(999'999, true).aligned(), "~999.999 us");
  EXPECT_EQ(DurationText(1'002'999).trimmed(), "1.002 ms");
  EXPECT_EQ(DurationText(UINT64_MAX, true).trimmed(), "~18446744073.709 s");
}

TEST(Names, ShortensLongTemplateArgumentsOnly) {
  EXPECT_EQ(shortenTemplates("max<int>"), "max<int>");
  EXPECT_EQ(shortenTemplates("map<std::basic_string<char>, int>::at<int>"), "map<...>::at<int>");
  EXPECT_EQ(shortenTemplates("operator<< <std::char_traits<char>>"), "operator<< <...>");
  EXPECT_EQ(shortenTemplates("Box<some::very::long::Name>::operator->"), "Box<...>::operator->");
  EXPECT_EQ(withoutTemplates("my_operator<int>::at<Box<int>>"), "my_operator::at");
  EXPECT_EQ(shortenTemplates("Money::operator<=>"), "Money::operator<=>");
}

TEST(Names, TellsNamesakesApartWithoutSymbols) {
  TraceBuilder builder;
  builder.addFunctions({{.symbol = "_ZN1AD2Ev", .name = "A::~A", .parameters = "()"},
                        {.symbol = "_ZN1AD0Ev", .name = "A::~A", .parameters = "()"},
                        {.symbol = "_ZN1AC1Ev", .name = "A::A", .parameters = "()"},
                        {.symbol = "_ZN1AC2Ev", .name = "A::A", .parameters = "()"},
                        {.symbol = "_Z1fi", .name = "f", .parameters = "(int)"},
                        {.symbol = "_Z1fi.resume", .name = "f", .parameters = "(int)"},
                        {.symbol = "_Z1fd", .name = "f", .parameters = "(double)"},
                        {.symbol = "g", .file = "/x/a.c", .line = 1, .flags = LocalSymbol},
                        {.symbol = "g", .file = "/y/a.c", .line = 1, .flags = LocalSymbol},
                        {.symbol = "g", .file = "/y/b.c", .line = 1, .flags = LocalSymbol}});
  const reader::Trace trace({Folder().write(builder.bytes())});
  NameCache names = distinctNames(trace);
  std::string text;
  for (const reader::Function &function : trace.functions())
    text += names[function] + "; ";
  EXPECT_EQ(text, "(unknown); A::~A; A::~A (deleting); A::A() (complete); A::A() (base); "
                  "f(int); f (resumption); f(double); "
                  "g (/x/a.c); g (/y/a.c); g (b.c:1); ");
}

TEST(Text, ACsvFieldIsNeverAFormula) {
  EXPECT_EQ(cli::csvField("=SUM(A1)"), "'=SUM(A1)");
  EXPECT_EQ(cli::csvField(" @x"), "' @x");
  EXPECT_EQ(cli::csvField("a,\"b\"\n"), "\"a,\"\"b\"\"\\x0a\"");
}

TEST(Statistics, CountsRecursionOnce) {
  Script script;
  script.enter(1, 0).enter(2, 10).enter(1, 20).call(2, 30, 40).leave(50).leave(60).leave(100);
  const reader::Trace trace = traceOf(script);
  Statistics statistics(trace);
  trace.walk({}, statistics);
  const Statistics::Row &outer = statistics.rows()[0], &inner = statistics.rows()[1];
  EXPECT_EQ(std::tuple(outer.calls, outer.totalNs, outer.selfNs), std::tuple(2U, 100U, 70U));
  EXPECT_EQ(std::tuple(inner.calls, inner.totalNs, inner.selfNs), std::tuple(2U, 50U, 30U));
  const Statistics::Edge &edge = statistics.edges()[1];
  EXPECT_EQ(std::tuple(edge.calls, edge.totalNs), std::tuple(2U, 50U));
}

TEST(Statistics, InlinedRowsAreTheSameRows) {
  Script script;
  script.enter(1, 0).call(1, 5, 7).call(2, 10, 20).call(2, 30, 45).call(1, 50, 60).leave(100);
  const reader::Trace trace = traceOf(script);
  const auto describe = [&](RowStatistics &&statistics) {
    trace.walk({}, statistics);
    std::string text;
    for (const RowStatistics::Row &row : statistics.rows())
      text += fmt::format("{} {} {} {}; ", row.calls, row.totalNs, row.selfNs, row.durations.min());
    return text;
  };
  EXPECT_EQ(describe(reader::Inlined<RowStatistics>(trace)), "3 100 75 2; 2 25 25 10; ");
  EXPECT_EQ(describe(Statistics(trace)), "3 100 75 2; 2 25 25 10; ");
}

TEST(Statistics, ACallFromBeforeARingsWindowCountsButOwnsOnlyTheWindow) {
  Script script;
  script.enter(1, -100, RawKind::Inherit).enter(2, 100, RawKind::Inherit);
  script.call(3, Untimed, 9000).call(3, 9010, 9020).leave(9100).leave(9200);
  const reader::Trace trace = traceOf(script, /*isRing=*/true);
  const auto costs = [&](const reader::Selection &selection) {
    Statistics statistics(trace);
    trace.walk(selection, statistics);
    std::string text;
    for (const Statistics::Row &row : statistics.rows())
      text += fmt::format("{} {} {} {}; ", row.calls, row.totalNs, row.selfNs, row.durations.max());
    return text;
  };
  EXPECT_EQ(costs({}), "0 9200 100 0; 1 9000 90 9000; 2 10 10 10; ");
  EXPECT_EQ(costs({.minNs = 5000}), "0 9200 100 0; 1 9000 100 9000; ");
  EXPECT_EQ(costs({.fromNs = 8000}), "0 1200 100 0; 1 1100 90 1100; 2 10 10 10; ");
  EXPECT_EQ(costs({.fromNs = 9050}), "0 150 100 0; 1 50 50 50; ");
}

TEST(Statistics, AFibersCallIsOneCallAsLongAsItRan) {
  Script script;
  script.enter(1, 0).switchTo(1, 10).enter(2, 10).switchTo(0, 15).switchTo(1, 900).leave(907);
  const reader::Trace trace = traceOf(script);
  Statistics statistics(trace);
  trace.walk({}, statistics);
  const Statistics::Row &row = statistics.rows()[1];
  EXPECT_EQ(std::tuple(row.calls, row.totalNs, row.durations.max()), std::tuple(1U, 12U, 12U));
}

TEST(CallTree, MergesEqualPathsAndPutsTheLongestFirst) {
  Script script;
  script.enter(1, 0).call(2, 1, 2).enter(3, 3).call(2, 4, 8).leave(9).call(2, 10, 12).leave(20);
  const reader::Trace trace = traceOf(script);
  CallTree tree;
  trace.walk({}, tree);
  std::string text;
  tree.forEachNode([&](const CallTree::Node &node, std::uint32_t depth) {
    text += fmt::format("{} {} {} {} {}; ", depth, node.function->name, node.calls, node.totalNs,
                        node.selfNs);
  });
  EXPECT_EQ(text, "0 f1 1 20 11; 1 f3 1 6 2; 2 f2 1 4 4; 1 f2 2 3 3; ");
}

TEST(Lines, TheLastLinesCloseCallsWithTheirWholeDurations) {
  Script script;
  script.enter(1, 0).enter(2, 5);
  for (std::uint64_t ns = 10; ns < 100; ns += 10)
    script.call(3, ns, ns + 5);
  script.leave(100).leave(110);
  TraceBuilder builder;
  builder.addFunctions(3);
  for (std::size_t first = 0; first < script.events.size(); first += 2)
    builder.addChunk(1, std::span(script.events).subspan(first, 2));
  const Folder folder;
  const reader::Trace trace({folder.write(builder.bytes())});
  Lines lines(/*folds=*/false);
  trace.walk({.lastCalls = 1}, lines);
  std::vector<std::uint64_t> durations;
  for (; lines.hasReady(); lines.pop())
    durations.push_back(lines.front().durationNs);
  EXPECT_EQ(durations, (std::vector<std::uint64_t>{0, 0, 5, 95, 110}));
}

// Writes every repeat out again. Durations are summed by depth and function.
struct Unfolded {
  Unfolded(const reader::Trace &trace, bool folds) {
    Lines lines(folds);
    trace.walk({}, lines);
    std::vector<std::pair<std::string, std::uint64_t>> open{{"", 1}};
    for (; lines.hasReady(); lines.pop(), ++count) {
      const Line &line = lines.front();
      durations[{line.depth, line.function->index}] += line.durationNs;
      if (line.kind != Line::Kind::Close)
        open.emplace_back(std::string(line.function->name) + "(", line.repeats);
      if (line.kind == Line::Kind::Open)
        continue;
      const auto [call, repeats] = open.back();
      open.pop_back();
      for (std::uint64_t repeat = 0; repeat < repeats; ++repeat)
        open.back().first += call + (line.data ? line.data->exit : "") + ")";
    }
    text = open[0].first;
  }

  std::string text;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint64_t> durations;
  std::size_t count = 0;
};

TEST(Lines, FoldingLosesNoCallAndNoTime) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    std::mt19937 random(seed);
    Script script;
    for (std::uint64_t ns = 0, depth = 0; ns < 8000 || depth > 0; ++ns)
      if (ns < 8000 && (depth == 0 || (depth < 4 && random() % 5 < 2))) {
        script.enter(random() % 8 == 0 ? 2 : 1, ns);
        ++depth;
      } else {
        script.leave(ns);
        if (random() % 10 == 0)
          script.with("result");
        --depth;
      }
    const reader::Trace trace = traceOf(script);
    const Unfolded folded(trace, true), plain(trace, false);
    EXPECT_TRUE(folded.text == plain.text) << "seed " << seed;
    EXPECT_EQ(folded.durations, plain.durations);
    EXPECT_LT(folded.count, plain.count * 95 / 100);
  }
}

} // namespace
} // namespace weft::test

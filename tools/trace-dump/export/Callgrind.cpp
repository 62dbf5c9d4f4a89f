// Callgrind's profile format: each function's own time, then the count and time of its calls to
// each callee.
#include "tools/cli/Text.h"
#include "tools/trace-dump/Names.h"
#include "tools/trace-dump/Statistics.h"
#include "tools/trace-dump/export/Formats.h"

#include <unordered_map>

namespace weft::dump {
namespace {

using Edges = std::vector<const Statistics::Edge *>;

// Readers add up the edges into a function to get its total. So an edge's time here leaves out the
// calls that are inside another of the same function.
class CallGraph final : public RowStatistics {
public:
  explicit CallGraph(const reader::Trace &trace)
      : RowStatistics(trace), openCalls_(trace.functions().size()) {}

  void enter(const reader::Call &call) override {
    RowStatistics::enter(call);
    ++openCalls_[call.function->index];
  }

  void leave(const reader::Call &call) override {
    const std::uint32_t caller = call.caller ? rowOf(*call.caller).index : Statistics::NoCaller;
    const std::uint32_t callee = rowOf(*call.function).index;
    std::uint32_t index = edgeIndex_.find(caller, callee);
    if (index == PairIndex::Absent) [[unlikely]] {
      index = edgeIndex_.add(caller, callee);
      edges_.push_back({caller, callee});
    }
    edges_[index].calls += call.isFirstStretch();
    edges_[index].totalNs += call.durationNs() * (--openCalls_[call.function->index] == 0);
    RowStatistics::leave(call);
  }

  const std::vector<Statistics::Edge> &edges() const { return edges_; }

private:
  std::vector<std::uint32_t> openCalls_; // of each function
  std::vector<Statistics::Edge> edges_;
  PairIndex edgeIndex_; // of two rows
};

// The format's name compression: "(3) text" the first time, and "(3)" after that.
class Dictionary {
public:
  void write(cli::Output &out, std::string_view key, std::string_view text) {
    const auto [entry, isNew] = ids_.try_emplace(text, ids_.size() + 1);
    out << key << "=(" << entry->second << ')';
    if (isNew)
      out << ' ' << (text.empty() ? "???" : cli::terminalText(text));
    out << '\n';
  }

private:
  std::unordered_map<std::string_view, std::uint64_t> ids_;
};

class Writer {
public:
  Writer(const reader::Trace &trace, const CallGraph &graph, cli::Output &out)
      : trace_(trace), rows_(graph.rows()), out_(out), names_(distinctNames(trace)) {}

  void writeHeader(const std::vector<std::string> &remarks) {
    std::uint64_t totalNs = 0;
    for (const Statistics::Row &row : rows_)
      totalNs += row.selfNs;
    out_ << "# callgrind format\nversion: 1\ncreator: Weft " WEFT_VERSION "\ncmd: "
         << cli::terminalText(trace_.processes().front().program) << '\n';
    if (std::ranges::any_of(rows_, &Statistics::Row::estimated))
      out_ << "desc: Timing: " << EstimatesNotice << '\n';
    for (const std::string &remark : remarks)
      out_ << "desc: Note: " << remark << '\n';
    out_ << "positions: line\nevent: ns : Elapsed nanoseconds\nevents: ns\nsummary: " << totalNs
         << '\n';
  }

  void writeFunction(const reader::Function &function, std::string_view name, std::uint64_t selfNs,
                     const Edges &callees) {
    out_ << '\n';
    binaries_.write(out_, "ob", function.binary);
    files_.write(out_, "fl", function.file);
    functions_.write(out_, "fn", name);
    out_ << function.line << ' ' << selfNs << '\n';
    for (const Statistics::Edge *edge : callees)
      writeCalls(function, *edge);
  }

  void writeRow(const Statistics::Row &row, const Edges &callees) {
    writeFunction(*row.function, names_[*row.function], row.selfNs, callees);
  }

private:
  void writeCalls(const reader::Function &caller, const Statistics::Edge &edge) {
    const reader::Function &callee = *rows_[edge.callee].function;
    if (callee.binary != caller.binary)
      binaries_.write(out_, "cob", callee.binary);
    if (callee.file != caller.file)
      files_.write(out_, "cfi", callee.file);
    functions_.write(out_, "cfn", names_[callee]);
    // After "calls=0", as for a call that began before the trace, callgrind_annotate would take the
    // time for the caller's own.
    out_ << "calls=" << std::max<std::uint64_t>(edge.calls, 1) << ' ' << callee.line << '\n'
         << caller.line << ' ' << edge.totalNs << '\n';
  }

  const reader::Trace &trace_;
  const std::deque<Statistics::Row> &rows_;
  cli::Output &out_;
  NameCache names_;
  Dictionary binaries_, files_, functions_;
};

} // namespace

void exportCallgrind(Query &query, cli::Output &out) {
  CallGraph graph(query.trace());
  query.walk(graph);
  Edges roots;
  std::vector<Edges> callees(graph.rows().size());
  for (const Statistics::Edge &edge : graph.edges())
    (edge.caller == Statistics::NoCaller ? roots : callees[edge.caller]).push_back(&edge);

  Writer writer(query.trace(), graph, out);
  writer.writeHeader(remarksOn(query, HookShare(query.trace()).add(graph.rows())));
  // Only edges have counts, so calls with no caller need one.
  writer.writeFunction({}, "[all threads]", 0, roots);
  for (std::size_t index = 0; index < callees.size(); ++index)
    writer.writeRow(graph.rows()[index], callees[index]);
}

} // namespace weft::dump

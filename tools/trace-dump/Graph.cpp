// `trace-dump graph`: the merged call tree, or the callers and callees of some functions.
#include "tools/reader/Inlined.h"
#include "tools/trace-dump/CallTree.h"
#include "tools/trace-dump/Commands.h"
#include "tools/trace-dump/LinePrinter.h"
#include "tools/trace-dump/Statistics.h"
#include "tools/trace-dump/Units.h"

namespace weft::dump {
namespace {

struct Options {
  QueryOptions query;
  TextOptions text;
  std::vector<std::string> function;
};

class Table {
public:
  Table(cli::Output &out, Query &query, bool fullNames)
      : out_(out), drops_(query.takeDrops()),
        names_(distinctTerminalNames(query.trace(), fullNames)) {}

  void printHeading() { out_ << "      calls       total        self  function\n"; }

  // Edges have no time of their own.
  template <class Costs>
  void printRow(const Costs &costs, std::uint32_t depth, std::string_view role,
                const reader::Function *function) {
    out_.print("{:11} {} ", costs.calls, totalText(costs).aligned());
    if constexpr (requires { costs.selfNs; })
      out_ << selfText(costs).aligned() << "  ";
    else
      out_ << "             ";
    indent(out_, depth);
    out_ << role << (function ? std::string_view(names_[*function]) : "(no caller)");
    out_ << (function && drops_.has(*function) ? " [dropped]" : "");
    out_ << (function && function->callsMayBeMissing ? " [calls may be missing]\n" : "\n");
  }

  void finish(const HookShare &hooks) {
    out_ << hooks.legend() << drops_.legend();
    out_.finish();
  }

private:
  cli::Output &out_;
  const Drops &drops_;
  NameCache names_;
};

void showTree(const Options &options, Query &query) {
  reader::Inlined<CallTree> tree;
  query.walk(tree);
  cli::Output out(options.text.terminal);
  Table table(out, query, options.text.fullNames);
  if (tree.nodes().size() > 1)
    table.printHeading();
  tree.forEachNode([&](const CallTree::Node &node, std::uint32_t depth) {
    table.printRow(node, depth, "", node.function);
  });
  table.finish(HookShare(query.trace()).add(tree.nodes()));
}

void showNeighbours(const Options &options, Query &query) {
  const reader::FunctionSet wanted = query.match("--function", options.function);
  reader::Inlined<Statistics> statistics(query.trace());
  query.walk(statistics);
  const std::deque<Statistics::Row> &rows = statistics.rows();

  std::vector<Statistics::Edge> edges = statistics.edges();
  std::ranges::sort(edges, std::greater(), [](const Statistics::Edge &edge) {
    return std::tuple(edge.totalNs, ~edge.caller, ~edge.callee);
  });
  std::vector<std::vector<const Statistics::Edge *>> callers(rows.size()), callees(rows.size());
  for (const Statistics::Edge &edge : edges) {
    callers[edge.callee].push_back(&edge);
    if (edge.caller != Statistics::NoCaller)
      callees[edge.caller].push_back(&edge);
  }
  std::vector<std::uint32_t> shown;
  for (std::uint32_t index = 0; index < rows.size(); ++index)
    if (wanted.has(*rows[index].function))
      shown.push_back(index);
  std::ranges::sort(shown, std::greater(),
                    [&](std::uint32_t index) { return std::pair(rows[index].totalNs, ~index); });
  query.setSelectedAny(!shown.empty());

  cli::Output out(options.text.terminal);
  Table table(out, query, options.text.fullNames);
  for (const std::uint32_t index : shown) {
    if (index == shown.front())
      table.printHeading();
    else
      out << '\n';
    table.printRow(rows[index], 0, "", rows[index].function);
    for (const Statistics::Edge *edge : callers[index])
      table.printRow(*edge, 1, "<- ",
                     edge->caller == Statistics::NoCaller ? nullptr : rows[edge->caller].function);
    for (const Statistics::Edge *edge : callees[index])
      table.printRow(*edge, 1, "-> ", rows[edge->callee].function);
  }
  table.finish(shown.empty() ? HookShare(query.trace()) : HookShare(query.trace()).add(rows));
}

int graph(const Options &options) {
  Query query(options.query);
  (options.function.empty() ? showTree : showNeighbours)(options, query);
  query.finish();
  return 0;
}

} // namespace

cli::Command graphCommand() {
  const auto options = std::make_shared<Options>();
  cli::Command command{.name = "graph",
                       .summary = "Show the merged call tree, or a function's callers and callees",
                       .examples =
                           "  trace-dump graph -D 3                  the top three levels\n"
                           "  trace-dump graph -C shop::Db::write    every path to a function\n"
                           "  trace-dump graph -f shop::Cart::add    its callers and callees",
                       .options = {{"-f,--function POINTCUT", &options->function,
                                    "Show these functions' callers (<-) and callees (->)"}},
                       .run = [options] { return graph(*options); }};
  options->text.addOptions(command.options);
  options->query.addOptions(command.options);
  return command;
}

} // namespace weft::dump

// Graphviz: a box for each function and an arrow to each of its callees, stronger with more time.
#include "tools/cli/Text.h"
#include "tools/trace-dump/Names.h"
#include "tools/trace-dump/Statistics.h"
#include "tools/trace-dump/Units.h"
#include "tools/trace-dump/export/Formats.h"

#include <cmath>

namespace weft::dump {
namespace {

// For the inside of a quoted label, where Graphviz reads backslashes and HTML's entities.
std::string labelText(std::string shortened) {
  constexpr std::size_t MostBytes = 200; // Graphviz refuses very long strings
  if (shortened.size() > MostBytes)
    shortened.replace(MostBytes, std::string::npos, "...");
  std::string label;
  for (const char character : cli::terminalText(shortened)) {
    if (character == '"' || character == '\\')
      label += '\\';
    label += character;
    if (character == '&')
      label += "amp;";
  }
  return label;
}

} // namespace

void exportDot(Query &query, cli::Output &out) {
  Statistics statistics(query.trace());
  query.walk(statistics);
  const std::deque<Statistics::Row> &rows = statistics.rows();
  double allNs = 1;
  for (const Statistics::Row &row : rows)
    allNs += static_cast<double>(row.selfNs);
  const auto strength = [&](std::uint64_t ns) {
    return std::sqrt(static_cast<double>(ns) / allNs);
  };

  out << "digraph calls {\n"
         "  graph [rankdir=LR, fontname=\"sans-serif\"];\n"
         "  node [shape=box, style=\"filled,rounded\", fontname=\"sans-serif\", fontsize=11];\n"
         "  edge [color=gray40, fontname=\"sans-serif\", fontsize=9];\n";
  std::vector<std::string> remarks = remarksOn(query, HookShare(query.trace()).add(rows));
  if (std::ranges::any_of(rows, &Statistics::Row::estimated))
    remarks.push_back(fmt::format("~: {}", EstimatesNotice));
  out << "  label=\"";
  for (const std::string &remark : remarks)
    out << labelText(remark) << "\\l";
  out << "\";\n";
  NameCache names = distinctNames(query.trace());
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const Statistics::Row &row = rows[index];
    out.print("  f{} [label=\"{}\\n{}\\ntotal {}, self {}\", fillcolor=\"0.07 {:.2f} 1\"];\n",
              index, labelText(shortenTemplates(names[*row.function])),
              counted(row.calls, "call") + (query.drops().has(*row.function) ? " [dropped]" : ""),
              totalText(row).trimmed(), selfText(row).trimmed(), 0.8 * strength(row.selfNs));
  }
  for (const Statistics::Edge &edge : statistics.edges())
    if (edge.caller != Statistics::NoCaller)
      out.print("  f{} -> f{} [label=\"{}\\n{}\", penwidth={:.1f}];\n", edge.caller, edge.callee,
                counted(edge.calls, "call"), totalText(edge).trimmed(),
                0.7 + 4 * strength(edge.totalNs));
  out << "}\n";

  constexpr std::size_t MostReadable = 500;
  if (rows.size() > MostReadable)
    query.addWarning(fmt::format("the graph has {} functions, which is more than dot draws well; "
                                 "narrow it with -F, -D or -t",
                                 rows.size()));
}

} // namespace weft::dump

// Folded stacks: a line for each path, as in "main;parse;next 1200", with its own nanoseconds.
#include "tools/trace-dump/export/Formats.h"
#include "tools/trace-dump/export/Paths.h"

namespace weft::dump {

void exportFolded(Query &query, cli::Output &out) {
  Paths paths(query.trace());
  query.walk(paths);

  std::string path;
  std::vector<std::size_t> lengths{0}; // of the path above each level
  paths.forEachNode([&](const CallTree::Node &node, std::uint32_t depth) {
    lengths.resize(depth + 1);
    path.resize(lengths.back());
    if (depth > 0)
      path += ';';
    // The format has no escapes.
    std::ranges::replace_copy(paths.nameOf(*node.function), std::back_inserter(path), ';', ':');
    lengths.push_back(path.size());
    if (node.selfNs > 0)
      out << path << ' ' << node.selfNs << '\n';
  });

  paths.warnIfCut(query);
  if (const HookShare hooks = HookShare(query.trace()).add(paths.nodes()); hooks.value())
    query.addWarning(hooks.remark());
  if (paths.hasEstimates())
    query.addWarning(fmt::format("{}, and folded stacks cannot mark them", EstimatesNotice));
}

} // namespace weft::dump

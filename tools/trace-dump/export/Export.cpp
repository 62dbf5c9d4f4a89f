// `trace-dump export`: the selected calls, for another program to read.
#include "tools/trace-dump/Commands.h"
#include "tools/trace-dump/export/Formats.h"

#include <algorithm>

#include <fmt/format.h>

namespace weft::dump {
namespace {

struct Format {
  std::string_view name;
  std::string_view ending; // of a file's name, which implies the format
  void (*write)(Query &query, cli::Output &out);
  bool isBinary = false;
};

constexpr Format Formats[] = {{"perfetto", ".pftrace", exportPerfetto, /*isBinary=*/true},
                              {"chrome", ".json", exportChrome},
                              {"folded", ".folded", exportFolded},
                              {"pprof", ".pb.gz", exportPprof, /*isBinary=*/true},
                              {"callgrind", ".callgrind", exportCallgrind},
                              {"dot", ".dot", exportDot},
                              {"events", ".events.jsonl", exportEventLines},
                              {"jsonl", ".jsonl", exportJsonLines},
                              {"csv", ".csv", exportCsv},
                              {"html", ".html", exportHtml}};

struct Options {
  QueryOptions query;
  std::string format, output;
};

std::vector<std::string> formatNames() {
  std::vector<std::string> names;
  for (const Format &format : Formats)
    names.emplace_back(format.name);
  return names;
}

const Format &chooseFormat(const Options &options) {
  for (const Format &format : Formats)
    if (options.format.empty() ? options.output.ends_with(format.ending)
                               : options.format == format.name)
      return format;
  throw cli::Failure(fmt::format("--format is required, unless the name after -o implies one: {}",
                                 fmt::join(formatNames(), ", ")));
}

int exportTrace(const Options &options) {
  refuseToReplaceTrace(options.output);
  const Format &format = chooseFormat(options);
  Query query(options.query);
  cli::Output out(options.output);
  if (format.isBinary && out.isTerminal())
    throw cli::Failure(fmt::format("{} is a binary format, not for a terminal; add -o trace{}",
                                   format.name, format.ending));
  format.write(query, out);
  out.finish();
  query.finish();
  return 0;
}

} // namespace

std::vector<std::string> remarksOn(const Query &query, const HookShare &hooks) {
  constexpr std::size_t MostDropsNamed = 20;
  std::vector<std::string> lines = query.drops().lines(MostDropsNamed);
  if (hooks.value())
    lines.insert(lines.begin(), hooks.remark());
  return lines;
}

cli::Command exportCommand() {
  const auto options = std::make_shared<Options>();
  cli::Command command{
      .name = "export",
      .summary = "Write the calls for another program to read",
      .examples =
          "  trace-dump export -o run.html                a flame graph to send to a colleague\n"
          "  trace-dump export -t 10us -o run.pftrace     a time line for Perfetto\n"
          "  trace-dump export --format=dot -D 4 | dot -Tsvg > calls.svg\n"
          "  trace-dump export --format=csv -o calls.csv  a row for each call, for SQL",
      .options = {{"--format", &options->format,
                   "What to write; by default, what the name after -o implies", formatNames()},
                  {"-o,--output", &options->output,
                   "The file to write, instead of standard output"}},
      .run = [options] { return exportTrace(*options); }};
  options->query.addOptions(command.options);
  return command;
}

} // namespace weft::dump

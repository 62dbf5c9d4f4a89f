// `trace-dump export`: the selected calls, for another program to read.
#include "tools/trace-dump/Commands.h"
#include "tools/trace-dump/export/Formats.h"

#include <algorithm>

namespace weft::dump {
namespace {

struct Format {
  std::string_view name;
  void (*write)(Query &query, cli::Output &out);
};

constexpr Format Formats[] = {{"jsonl", exportJsonLines}, {"events", exportEventLines}};

struct Options {
  QueryOptions query;
  std::string format, output;
};

int exportTrace(const Options &options) {
  refuseToReplaceTrace(options.output);
  Query query(options.query);
  cli::Output out(options.output);
  std::ranges::find(Formats, options.format, &Format::name)->write(query, out);
  out.finish();
  query.finish();
  return 0;
}

} // namespace

cli::Command exportCommand() {
  const auto options = std::make_shared<Options>();
  std::vector<std::string> names;
  for (const Format &format : Formats)
    names.emplace_back(format.name);
  cli::Command command{
      .name = "export",
      .summary = "Write the calls for another program to read",
      .examples = "  trace-dump export --format=jsonl -o calls.jsonl",
      .options = {{"--format", &options->format, "What to write", names, /*required=*/true},
                  {"-o,--output", &options->output,
                   "The file to write, instead of standard output"}},
      .run = [options] { return exportTrace(*options); }};
  options->query.addOptions(command.options);
  return command;
}

} // namespace weft::dump

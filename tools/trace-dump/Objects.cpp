// `trace-dump objects`: each object whose methods were recorded, with its lifetime.
#include "tools/cli/Text.h"
#include "tools/trace-dump/Commands.h"
#include "tools/trace-dump/Names.h"
#include "tools/trace-dump/ObjectIndex.h"
#include "tools/trace-dump/Units.h"

namespace weft::dump {
namespace {

struct Options {
  QueryOptions query;
  std::vector<std::string> function;
  TextOptions text;
  std::string format = "text";
};

void printText(const reader::Trace &trace, std::span<const TracedObject> objects, bool fullNames,
               cli::Output &out) {
  NameCache names = distinctTerminalNames(trace, fullNames);
  for (const TracedObject &object : objects) {
    out.print("{}  {} at {:#x}", cli::terminalText(object.name()),
              cli::terminalText(fullNames ? std::string(object.className)
                                          : shortenTemplates(object.className)),
              object.address);
    if (trace.processes().size() > 1)
      out << " in process " << object.process->pid;
    if (trace.hasSeveralHosts())
      out << " on " << cli::terminalText(object.process->host);
    out.print(", {} {}, {} {}\n", object.constructed ? "constructed" : "first seen",
              timeText(object.firstNs), object.destroyed ? "destroyed" : "last seen",
              timeText(object.lastNs));
    for (const TracedObject::Method &method : object.methods)
      out.print("{:10}  {}\n", method.calls, names[*method.function]);
  }
}

void printJson(const reader::Trace &trace, std::span<const TracedObject> objects,
               cli::Output &out) {
  NameCache names(trace, [](const reader::Function &function) {
    return fmt::format(R"({{"name": {}, "symbol": {}, "calls": )", cli::jsonString(function.name),
                       cli::jsonString(function.symbol));
  });
  out << "{\"objects\": [";
  for (const TracedObject &object : objects) {
    out.print(R"({}{{"name": {}, "class": {}, "pid": {}, "address": "{:#x}", "first_ns": {}, )"
              R"("last_ns": {}, "constructed": {}, "destroyed": {}, "calls": {}, "methods": [)",
              &object == objects.data() ? "\n " : ",\n ", cli::jsonString(object.name()),
              cli::jsonString(object.className), object.process->pid, object.address,
              object.firstNs, object.lastNs, object.constructed, object.destroyed, object.calls);
    for (const TracedObject::Method &method : object.methods)
      out << (&method == object.methods.data() ? "" : ", ") << names[*method.function]
          << method.calls << '}';
    out << "]}";
  }
  out << "]}\n";
}

int listObjects(Options &options) {
  Query query(options.query);
  std::vector<TracedObject> objects = findObjects(query.trace());
  if (options.query.filters.choosesCalls() || !query.selection().tids.empty())
    keepSelectedCalls(objects, query);
  if (!options.function.empty()) {
    const reader::FunctionSet wanted = query.match("--function", options.function);
    std::erase_if(objects, [&](const TracedObject &object) {
      return std::ranges::none_of(object.methods, [&](const TracedObject::Method &method) {
        return wanted.has(*method.function);
      });
    });
  }
  options.text.terminal.noPager |= options.format == "json";
  cli::Output out(options.text.terminal);
  if (options.format == "json")
    printJson(query.trace(), objects, out);
  else
    printText(query.trace(), objects, options.text.fullNames, out);
  out.finish();
  query.setSelectedAny(!objects.empty());
  query.finish();
  return 0;
}

} // namespace

cli::Command objectsCommand() {
  const auto options = std::make_shared<Options>();
  cli::Command command{
      .name = "objects",
      .summary = "List the objects whose methods were recorded with values",
      .examples =
          "  trace-dump objects -f class:shop::Cart   the carts, their lifetimes and methods\n"
          "  trace-dump objects -F '*::checkout'      every object that a checkout touched\n"
          "  trace-dump replay --object 'Cart#3'      the calls on one of them",
      .options = {{"-f,--function POINTCUT", &options->function,
                   "Only objects on which one of these methods ran"},
                  {"--format", &options->format, "text by default", {"text", "json"}}},
      .run = [options] { return listObjects(*options); }};
  options->text.addOptions(command.options);
  options->query.addOptions(command.options);
  return command;
}

} // namespace weft::dump

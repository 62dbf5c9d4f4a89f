#include "tools/weft/sweep/Points.h"

#include "codemap/CodeMap.h"
#include "common/abi/FaultPoints.h"
#include "tools/cli/Command.h"
#include "tools/weft/bisect/Files.h"

#include <map>

#include <fmt/core.h>

namespace weft::sweep {
namespace {

class Fields {
public:
  explicit Fields(std::string_view records) : rest_(records) {}

  bool atEnd() const { return rest_.empty(); }

  std::string text() {
    const std::size_t end = rest_.find('\0');
    if (end == rest_.npos)
      throw cli::Failure("the list of points is cut short; is the temporary folder full?");
    const std::string field(rest_.substr(0, end));
    rest_.remove_prefix(end + 1);
    return field;
  }

  std::uint64_t number() { return std::strtoull(text().c_str(), nullptr, 10); }

private:
  std::string_view rest_;
};

class Binaries {
public:
  // The functions at a return address, innermost first.
  std::vector<codemap::Frame> callAt(const std::string &path, std::uint64_t address) {
    const auto [entry, isNew] = maps_.try_emplace(path);
    if (std::string unused; isNew)
      if (auto file = codemap::ElfFile::open(path, unused))
        entry->second = std::make_unique<codemap::CodeMap>(std::move(file));
    std::vector<codemap::Frame> stack;
    if (entry->second)
      entry->second->stackAt(address - 1, stack);
    return stack;
  }

private:
  std::map<std::string, std::unique_ptr<codemap::CodeMap>> maps_;
};

std::string_view withoutSuffix(std::string_view symbol) {
  return symbol.substr(0, symbol.find('.'));
}

// Gives the point the line of its call, and returns a text that is equal for equal paths.
std::string followPath(Fields &fields, Binaries &binaries, std::string_view callerSymbol,
                       Point &point) {
  std::string path = point.term + '\n' + point.caller;
  const std::uint64_t count = fields.number(), insideCaller = fields.number();
  std::set<std::string> steps;
  const auto addStep = [&](const std::string &step) {
    if (steps.insert(step).second)
      path += '\n' + step;
  };
  for (std::uint64_t index = 0; index < count; ++index) {
    const std::string binary = fields.text();
    const std::uint64_t address = fields.number();
    const std::vector<codemap::Frame> stack = binaries.callAt(binary, address);
    if (stack.empty() || stack.front().source.line == 0)
      addStep(fmt::format("{} {}", binary, address));
    for (const auto &[region, source] : stack) {
      const std::string_view symbol = withoutSuffix(region->function->symbol());
      if (source.line == 0)
        continue;
      addStep(fmt::format("{} {}:{}:{}", symbol, source.file, source.line, source.column));
      if (!point.isExactLine && index < insideCaller && symbol == withoutSuffix(callerSymbol)) {
        point.file = source.file;
        point.line = source.line;
        point.isExactLine = true;
      }
    }
  }
  return path;
}

} // namespace

Survey readSurvey(std::string_view records, bool byPath) {
  Survey survey;
  Binaries binaries;
  std::set<std::string> paths;
  // One run fails the same call in every process that makes it.
  std::set<std::tuple<std::string, std::uint64_t, std::string>> calls;
  for (Fields fields(records); !fields.atEnd();) {
    const std::string tag = fields.text();
    if (tag == fault_points::Infallible) {
      survey.infallible.insert(fields.text());
    } else if (tag == fault_points::Unreached) {
      survey.unreachedAllocations = survey.unreachedAllocations.value_or(0) + fields.number();
    } else if (tag == fault_points::Point) {
      Point point{fields.text(), fields.text(), fields.text(), fields.number(),
                  fields.text(), fields.text(), fields.text()};
      survey.hasSeveralProcesses |=
          !survey.points.empty() && survey.points[0].process != point.process;
      const std::string callerSymbol = fields.text();
      point.file = fields.text();
      point.line = static_cast<std::uint32_t>(fields.number());
      const std::string path = followPath(fields, binaries, callerSymbol, point);
      if (point.file.starts_with('/'))
        point.file = bisect::shortPath(point.file);
      if ((!byPath || paths.insert(path).second) &&
          calls.emplace(point.term, point.number, point.path).second)
        survey.points.push_back(std::move(point));
    } else {
      throw cli::Failure("the list of points is damaged; was the program built with this Weft?");
    }
  }
  return survey;
}

} // namespace weft::sweep

#include "common/abi/hosted/BisectFiles.h"

#include <cstdlib>

namespace weft::bisect {
namespace {

std::string flag(bool value) { return value ? "1" : ""; }
std::uint64_t number(const std::string &field) { return std::strtoull(field.c_str(), nullptr, 10); }

bool is(const Record &record, std::string_view kind, std::size_t fields) {
  return record.size() == fields + 1 && record[0] == kind;
}

} // namespace

std::string recordText(const Record &record) {
  std::string text;
  for (const std::string &field : record) {
    if (&field != &record.front())
      text += '\t';
    for (const char character : field) {
      if (character == '\t' || character == '\n' || character == '\\')
        text += {'\\', character == '\t' ? 't' : character == '\n' ? 'n' : '\\'};
      else
        text += character;
    }
  }
  return text + '\n';
}

std::vector<Record> parseRecords(std::string_view text) {
  std::vector<Record> records;
  Record record(1);
  bool escaped = false;
  for (const char character : text) {
    if (escaped) {
      record.back() += character == 't' ? '\t' : character == 'n' ? '\n' : character;
      escaped = false;
    } else if (character == '\\') {
      escaped = true;
    } else if (character == '\t') {
      record.emplace_back();
    } else if (character == '\n') {
      records.emplace_back(1).swap(record);
    } else {
      record.back() += character;
    }
  }
  return records;
}

std::string Plan::text() const {
  std::string text = recordText({"experiment", flag(experiment.listSteps), experiment.skippedPass,
                                 flag(experiment.neverInlined),
                                 std::to_string(static_cast<int>(experiment.dropped)),
                                 experiment.captureFolder, experiment.capturePass});
  if (stepLimit)
    text += recordText({"limit", std::to_string(*stepLimit)});
  for (const std::string &symbol : optimised)
    text += recordText({"optimise", symbol});
  for (const std::string &symbol : focus)
    text += recordText({"focus", symbol});
  return text;
}

Plan Plan::parse(std::string_view text) {
  Plan plan;
  for (const Record &r : parseRecords(text)) {
    if (is(r, "experiment", 6))
      plan.experiment = {!r[1].empty(), r[2], !r[3].empty(), static_cast<Assumption>(number(r[4])),
                         r[5],          r[6]};
    else if (is(r, "limit", 1))
      plan.stepLimit = number(r[1]);
    else if (is(r, "optimise", 1))
      plan.optimised.push_back(r[1]);
    else if (is(r, "focus", 1))
      plan.focus.push_back(r[1]);
  }
  return plan;
}

std::string Step::text() const {
  return recordText({"step", pass, symbol, flag(mayHaveChanged), flag(inBackEnd)});
}

std::string Report::text() const {
  std::string text =
      recordText({"unit", unit, source, output, digest}) +
      recordText({"capture", capture.before, capture.after, capture.command, flag(capture.exact)});
  for (const CompiledFunction &function : functions)
    text += recordText({"function", function.symbol, function.name, function.file,
                        std::to_string(function.line), flag(function.isInline),
                        flag(function.alwaysInlined)});
  for (const Step &step : steps)
    text += step.text();
  return text;
}

Report Report::parse(std::string_view text) {
  Report report;
  for (const Record &r : parseRecords(text)) {
    if (is(r, "unit", 4))
      report = {.unit = r[1], .source = r[2], .output = r[3], .digest = r[4]};
    else if (is(r, "capture", 4))
      report.capture = {r[1], r[2], r[3], !r[4].empty()};
    else if (is(r, "function", 6))
      report.functions.push_back({r[1], r[2], r[3], static_cast<std::uint32_t>(number(r[4])),
                                  !r[5].empty(), !r[6].empty()});
    else if (is(r, "step", 4))
      report.steps.push_back({r[1], r[2], !r[3].empty(), !r[4].empty()});
  }
  return report;
}

} // namespace weft::bisect

#include "codemap/sample/Profile.h"

#include <algorithm>
#include <cstdio>

namespace weft::sample {
namespace {

std::string fileName(std::string_view path) {
  return std::string(path.substr(path.rfind('/') + 1));
}

double percent(std::uint64_t part, std::uint64_t whole) {
  return 100.0 * static_cast<double>(part) / static_cast<double>(whole);
}

} // namespace

std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, '?');
  return text;
}

// Null if it cannot be read.
const weft_code_binary *Profile::open(const SampledFile &file) {
  const auto [entry, isNew] = binaries_.try_emplace(&file, nullptr, weft_code_close);
  if (!isNew)
    return entry->second.get();
  weft_error error;
  if (file.bytes.empty() || file.wasOverwritten())
    weft_fail(
        &error,
        "%s was replaced, deleted or out of reach while in use, so its functions have no names",
        file.path);
  else
    entry->second.reset(
        weft_code_open(file.path, file.bytes.data(), file.bytes.size(), file.isProgram, &error));
  if (!entry->second)
    problems_.insert(error.message);
  return entry->second.get();
}

void Profile::addSteps(Place place, std::vector<Step> &steps) {
  if (place == MissingFrames) {
    if (!filter_)
      steps.push_back({"[truncated]"});
    return;
  }
  weft_error error;
  const SampledFile *const file = fileOf(place);
  const std::size_t count = weft_code_lookup_in(file ? open(*file) : nullptr, addressOf(place),
                                                frames_.data(), frames_.size(), &error);
  if (count > frames_.size()) {
    frames_.resize(count);
    return addSteps(place, steps);
  }
  if (count != 0 && *error.message)
    problems_.insert(error.message);
  if (count == 0 && !filter_)
    steps.push_back({file ? "[in " + fileName(file->path) + "]" : "[unknown]"});
  for (std::size_t index = 0; index < count; ++index) {
    const weft_code_function &function = *frames_[index].function;
    if (filter_ && !weft_code_filter_matches(filter_, &function))
      continue;
    steps.push_back({function.name + std::string(function.is_generated ? " [generated]" : ""),
                     function.is_generated ? "" : function.parameters, frames_[index].source,
                     index + 1 < count});
  }
  if (count != 0 && !*frames_[0].source.file && frames_[0].function->binary->is_program)
    programLinesMissing_ = true;
  else if (count != 0 && frames_[0].function->binary->is_program)
    programLinesSeen_ = true;
}

void Profile::add(Stack stack, std::uint64_t periods) {
  std::vector<Step> steps;
  for (const Place place : stack)
    addSteps(place, steps);
  hasMatch_ = hasMatch_ || !steps.empty();
  if (steps.empty())
    steps.push_back({stack.empty() ? "[too many stacks]" : "[not selected]"});
  periods_ += periods;

  const Step &innermost = steps.front();
  Totals &totals = functions_[innermost.name + innermost.parameters];
  totals.periods += periods;
  totals.inlined += innermost.isInlined ? periods : 0;
  if (innermost.source.line != 0)
    totals.byLine[fileName(innermost.source.file) + ':' + std::to_string(innermost.source.line)] +=
        periods;

  std::string path;
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    std::ranges::replace(step->name, ';', ':');
    path += (path.empty() ? "" : ";") + step->name;
  }
  stacks_[printable(path)] += periods;
}

std::string Profile::report(std::uint64_t periodNanoseconds, std::size_t maxRows) const {
  std::vector<const decltype(functions_)::value_type *> rows;
  rows.reserve(functions_.size());
  for (const auto &row : functions_)
    rows.push_back(&row);
  std::ranges::sort(rows, {}, [](const auto *row) {
    return std::pair(~row->second.periods, std::string_view(row->first));
  });

  std::string text = "   self        ms  inlined  function, and its hottest line\n";
  const auto addFigures = [&](const Totals &totals) {
    char figures[64];
    std::snprintf(figures, sizeof figures, "%6.1f%% %9.0f %7.0f%%  ",
                  percent(totals.periods, periods_),
                  static_cast<double>(totals.periods * periodNanoseconds) / 1e6,
                  percent(totals.inlined, totals.periods));
    text += figures;
  };
  const std::size_t shown = std::min(rows.size(), maxRows);
  for (const auto *row : std::span(rows).first(shown)) {
    const auto &[name, totals] = *row;
    addFigures(totals);
    text += printable(name);
    const auto hottest =
        std::ranges::max_element(totals.byLine, {}, [](const auto &line) { return line.second; });
    if (hottest != totals.byLine.end())
      text += "  " + printable(hottest->first);
    text += '\n';
  }
  if (shown == rows.size())
    return text;
  Totals rest;
  for (const auto *row : std::span(rows).subspan(shown)) {
    rest.periods += row->second.periods;
    rest.inlined += row->second.inlined;
  }
  addFigures(rest);
  return text + "[" + std::to_string(rows.size() - shown) + " more; to=FILE lists them all]\n";
}

std::string Profile::folded() const {
  std::string text;
  for (const auto &[path, periods] : stacks_)
    text += path + ' ' + std::to_string(periods) + '\n';
  return text;
}

} // namespace weft::sample

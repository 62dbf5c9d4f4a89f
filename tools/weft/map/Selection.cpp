#include "tools/weft/map/Selection.h"

#include "codemap/FunctionPointcut.h"
#include "common/pointcut/UnmatchedTerms.h"
#include "tools/cli/Command.h"

#include <tuple>

namespace weft::map {
namespace {

using namespace codemap;

bool isInsideOwnCopy(const Region &region) {
  for (const Region *outer = region.parent; outer->parent; outer = outer->parent)
    if (outer->function == region.function)
      return true;
  return false;
}

} // namespace

Selection::Selection(std::span<const std::string> pointcuts, bool inside) : inside_(inside) {
  Message error;
  for (const std::string &text : pointcuts)
    if (!parsePointcut(text, pointcut_, error))
      throw cli::Failure(error.text());
}

Subject Selection::subjectOf(const Function &function) const {
  return {.function = function.info().facts(),
          .binary = binary_->path().c_str(),
          .inProgram = binary_->isProgram()};
}

bool Selection::matches(const Function &function) {
  const auto [answer, isNew] = answers_.try_emplace(&function);
  if (isNew)
    answer->second = pointcut_.matchesAndTracks(subjectOf(function));
  return answer->second;
}

bool Selection::isSelected(const Region &region) {
  return pointcut_.empty() || matches(*region.function) ||
         (inside_ && region.parent && isSelected(*region.parent));
}

void Selection::collect(const Region &region, std::vector<const Region *> &regions) {
  regions.push_back(&region);
  for (const Region &inner : region.inlined)
    collect(inner, regions);
  if (!isSelected(region) && regions.back() == &region)
    regions.pop_back();
}

std::vector<const Region *> Selection::regions(CodeMap &map) {
  binary_ = &map.binary();
  std::vector<const Region *> regions;
  for (const Region *region : map.outermost())
    collect(*region, regions);
  return regions;
}

std::vector<InlinedTotal> Selection::ranking(CodeMap &map) {
  std::vector<InlinedTotal> ranking;
  std::unordered_map<const Function *, std::size_t> indexes;
  for (const Region *region : regions(map)) {
    if (!region->parent || !isSelected(*region))
      continue;
    const auto [index, isNew] = indexes.try_emplace(region->function, ranking.size());
    if (isNew)
      ranking.push_back({region->function});
    InlinedTotal &total = ranking[index->second];
    total.copies += region->continuation ? 0 : 1;
    total.bytes += isInsideOwnCopy(*region) ? 0 : region->range.size();
    total.ownBytes += region->range.size();
    for (const Region &inner : region->inlined)
      total.ownBytes -= inner.range.size();
  }
  std::ranges::sort(ranking, {}, [](const InlinedTotal &total) {
    return std::tuple(~total.bytes, ~total.ownBytes, std::string_view(total.function->symbol()),
                      std::string_view(total.function->source().file));
  });
  return ranking;
}

std::vector<std::string> Selection::unmatchedTerms() const {
  UnmatchedTerms unmatched(pointcut_);
  if (unmatched.size() != 0)
    for (const auto &[function, answer] : answers_)
      unmatched.consider(subjectOf(*function));
  std::vector<std::string> lines;
  for (std::size_t index = 0; index < unmatched.size(); ++index) {
    Message message;
    unmatched.describe(index, message);
    lines.emplace_back(message.text());
  }
  return lines;
}

} // namespace weft::map

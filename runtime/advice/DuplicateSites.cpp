#include "runtime/advice/DuplicateSites.h"

#include "runtime/core/Arming.h"
#include "runtime/platform/Exports.h"
#include "runtime/platform/Loader.h"
#include "runtime/support/Report.h"

namespace weft {
namespace {

constinit std::size_t firstBinaries;

const char *symbolOf(const Site *site) { return site->texts[0].get(); }
static_assert(FunctionTexts[0] == &FunctionFacts::symbol);

bool bySymbol(const Site *left, const Site *right) {
  return std::strcmp(symbolOf(left), symbolOf(right)) < 0;
}

std::span<const Site *> withSymbolOf(const Site *site, std::span<const Site *> sorted) {
  const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), site, bySymbol);
  return {first, last};
}

bool isExternalDefinition(const Site *site) {
  return (site->flags & (CallJoinPoint | LocalSymbol | UnwovenCopy)) == 0;
}

const Binary *binaryOf(const Site *site) {
  return &*std::ranges::find_if(loadedBinaries(),
                                [&](const Binary &binary) { return binary.holds(site); });
}

// A library starts before whatever needs it, so one that came later is not what a call binds to.
bool mayBindTo(const Site *joinPoint, const Site *definition) {
  return binaryOf(definition)->isProgram || binaryOf(definition) <= binaryOf(joinPoint);
}

// Tells whether the dynamic linker prefers an unwoven function to a library's own.
class Rivals {
public:
  bool outrank(const Site *site) {
    if (!binary_ || !binary_->holds(site)) {
      binary_ = binaryOf(site);
      ownTable_ = platform::exportTableAt(site);
    }
    if (binary_->isProgram)
      return false;
    if (tables_.empty())
      platform::appendExportTables(firstBinaries, tables_);
    const platform::ExportName name(symbolOf(site));
    for (const platform::ExportTable &table : tables_) {
      if (table.holds(site))
        break;
      if (table.defines(name))
        return ownTable_.defines(name) && !isWovenIn(table, site);
    }
    return false;
  }

private:
  bool isWovenIn(const platform::ExportTable &table, const Site *site) {
    if (woven_.empty()) {
      for (const Binary &binary : loadedBinaries())
        for (const Site &each : binary.sites)
          if (isExternalDefinition(&each))
            woven_.push(&each);
      std::ranges::sort(woven_, bySymbol);
    }
    return std::ranges::any_of(withSymbolOf(site, woven_.span()),
                               [&](const Site *copy) { return table.holds(copy); });
  }

  const Binary *binary_ = nullptr;
  platform::ExportTable ownTable_{};
  Array<platform::ExportTable> tables_; // of the first binaries
  Array<const Site *> woven_;
};

} // namespace

std::size_t dropCoveredJoinPoints(Slot &slot, std::size_t firstNew) {
  if (!slot.coverage.hasJoinPoints || firstNew == slot.members.size())
    return firstNew;
  Array<const Site *> joinPoints;
  for (const Site *site : slot.members)
    if (site->flags & CallJoinPoint)
      joinPoints.push(site);
  std::ranges::sort(joinPoints, bySymbol);

  Array<const Site *> covered;
  for (const Site *site : slot.members)
    if (isExternalDefinition(site))
      for (const Site *joinPoint : withSymbolOf(site, joinPoints.span()))
        if (mayBindTo(joinPoint, site))
          covered.push(joinPoint);
  if (covered.empty())
    return firstNew;
  std::ranges::sort(covered);
  disarm(slot, covered.span());
  const auto isCovered = [&](const Site *site) {
    return std::ranges::binary_search(covered, site);
  };
  firstNew -= std::ranges::count_if(slot.members.span().first(firstNew), isCovered);
  slot.members.eraseIf(isCovered);
  slot.coverage.membersChecked = 0;
  return firstNew;
}

void reportGaps(Slot &slot) {
  if (slot.coverage.toldOfGaps || slot.coverage.membersChecked == slot.members.size())
    return;
  // Only a library's function can be outranked.
  if (slot.coverage.notes.empty() && std::ranges::all_of(loadedBinaries(), &Binary::isProgram)) {
    slot.coverage.membersChecked = slot.members.size();
    return;
  }
  std::ranges::sort(slot.coverage.notes, bySymbol);
  Rivals rivals;
  const Site *example = nullptr;
  std::size_t others = 0;
  for (const Site *site : slot.members.span().subspan(slot.coverage.membersChecked))
    if (isExternalDefinition(site) &&
        (!withSymbolOf(site, slot.coverage.notes.span()).empty() || rivals.outrank(site))) {
      others += example != nullptr;
      example = example ? example : site;
    }
  slot.coverage.membersChecked = slot.members.size();
  if (!example)
    return;
  slot.coverage.toldOfGaps = true;
  Message message;
  message.add("%s%s also has an unwoven copy", example->facts().name, example->facts().parameters);
  if (others != 0)
    message.add(" (and so %s %zu more)", others == 1 ? "does" : "do", others);
  report(message.add(", so calls may be missed; weave every file that uses or defines it"));
}

void rememberFirstBinaries() { firstBinaries = platform::countLoadedBinaries(); }

} // namespace weft

#include "tools/reader/FunctionTable.h"

#include "common/support/Varint.h"

#include <climits>
#include <cstring>

#include <fmt/core.h>

namespace weft::reader {
namespace {

constexpr std::uint32_t DenseIds = 1U << 21;

bool readText(const std::uint8_t *&next, const std::uint8_t *end, const char *&text) {
  text = reinterpret_cast<const char *>(next);
  const std::size_t size = strnlen(text, end - next);
  if (next + size == end)
    return false;
  next += size + 1;
  return true;
}

Function describe(const Site &site) {
  const FunctionFacts &facts = site.facts;
  const std::string_view classes = facts.classes;
  return {.index = site.function,
          .line = facts.line,
          .name = *facts.name == '\0' ? facts.symbol : facts.name,
          .parameters = facts.parameters,
          .symbol = facts.symbol,
          .className = classes.substr(0, classes.find('\n')),
          .classes = classes,
          .file = facts.file,
          .module = facts.module,
          .binary = site.binary,
          .signature = facts.signature,
          .isLocal = facts.is(LocalSymbol)};
}

} // namespace

FunctionIds::FunctionIds() : byOp_(format::FirstEnterOp, {.depthChange = 0}) {
  for (const EventKind kind : {EventKind::Return, EventKind::Throw, EventKind::Jump})
    byOp_[static_cast<std::size_t>(kind)] = {.kind = kind, .depthChange = -1};
}

std::uint32_t FunctionIds::operator[](std::uint64_t id) const {
  if (id < byOp_.size() - format::FirstEnterOp)
    return byOp_[format::FirstEnterOp + id].function;
  const auto found = sparse_.find(id);
  return found == sparse_.end() ? 0 : found->second;
}

void FunctionIds::set(std::uint32_t id, std::uint32_t function) {
  if (id >= DenseIds) {
    sparse_[id] = function;
    return;
  }
  byOp_.resize(std::max<std::size_t>(byOp_.size(), format::FirstEnterOp + id + 1));
  byOp_[format::FirstEnterOp + id].function = function;
}

FunctionTable::FunctionTable() {
  firstSites_.push_back(&sites_.emplace_back(Site{{.name = "(unknown)"}}));
}

std::shared_ptr<const FunctionIds> FunctionTable::load(const File &file, const std::string &program,
                                                       std::span<const BlockPlace> blocks,
                                                       std::vector<BlockPlace> &damaged) {
  std::string key = program;
  for (const BlockPlace &block : blocks)
    key += fmt::format("\n{} {}", block.size, block.checksum);
  if (const auto found = loaded_.find(key); found != loaded_.end())
    return found->second;

  const auto ids = std::make_shared<FunctionIds>();
  Bytes payload;
  for (const BlockPlace &block : blocks) {
    auto bytes = readPayload(file, block, payload) ? decompress(payload) : std::nullopt;
    const std::size_t sitesBefore = sites_.size();
    if (!bytes || !parse(texts_.emplace_back(std::move(*bytes)), hashOf(program), *ids))
      damaged.push_back(block);
    if (bytes && sites_.size() == sitesBefore)
      texts_.pop_back();
  }
  if (damaged.empty())
    loaded_[key] = ids;
  return ids;
}

bool FunctionTable::parse(std::span<const std::uint8_t> bytes, std::uint64_t program,
                          FunctionIds &ids) {
  const std::uint8_t *next = bytes.data(), *const end = next + bytes.size();
  const char *binary = nullptr;
  if (next == end || !readText(next, end, binary) || next == end || std::strlen(binary) > PATH_MAX)
    return false;
  const bool inProgram = *next++ != 0;
  const std::uint64_t binaryHash = hashOf(binary);
  while (next != end) {
    std::uint64_t id = 0, flags = 0, line = 0;
    if (!readVarint(next, end, id) || id > format::MaxFunctionId)
      return false;
    const auto *const record = reinterpret_cast<const char *>(next);
    if (!readVarint(next, end, flags) || !readVarint(next, end, line))
      return false;
    FunctionFacts facts{.line = static_cast<std::uint32_t>(line),
                        .flags = static_cast<std::uint32_t>(flags)};
    for (const auto text : FunctionTexts)
      if (isInTraces(text, facts.flags) && !readText(next, end, facts.*text))
        return false;
    if (facts.is(UnwovenCopy)) {
      unwovenSymbols_.insert(facts.symbol);
      continue;
    }

    // A call join point stays apart from the definition that it calls, or each call would count twice.
    const std::uint64_t symbol = hashOf(facts.symbol) + facts.is(CallJoinPoint);
    const std::uint32_t site = sitesByRecord_.add(
        hashOf({record, reinterpret_cast<const char *>(next)}), binaryHash, sites_.size());
    if (site == sites_.size())
      addSite({facts, binary, inProgram, functionFor(facts, symbol, program)});
    if (!facts.is(LocalSymbol))
      functionsByProgram_.add(symbol, program, sites_[site].function);
    ids.set(id, referenceTo(site));
  }
  return true;
}

// Within a program an external symbol is one function. Between programs, and for a local symbol,
// the file must agree too.
std::uint32_t FunctionTable::functionFor(const FunctionFacts &facts, std::uint64_t symbol,
                                         std::uint64_t program) {
  const std::uint32_t *const known =
      facts.is(LocalSymbol) ? nullptr : functionsByProgram_.find(symbol, program);
  return known ? *known : functionsByFile_.add(symbol, hashOf(facts.file), firstSites_.size());
}

void FunctionTable::addSite(const Site &site) {
  Site &added = sites_.emplace_back(site);
  if (site.function == firstSites_.size())
    firstSites_.push_back(&added);
  else
    added.nextCopy = std::exchange(firstSites_[site.function]->nextCopy, &added);
}

// What FunctionIds holds for the site. A light copy has no signature, and records no values.
std::uint32_t FunctionTable::referenceTo(std::uint32_t index) const {
  const Site &site = sites_[index], &first = *firstSites_[site.function];
  const bool differs = &site != &first && *site.facts.signature != '\0' &&
                       std::strcmp(site.facts.signature, first.facts.signature) != 0;
  return differs ? SiteReference | index : site.function;
}

void FunctionTable::finish() {
  sitesByRecord_ = {};
  functionsByFile_ = {};
  functionsByProgram_ = {};
  loaded_ = {};
  functions_.reserve(firstSites_.size());
  for (const Site *site : firstSites_)
    functions_.emplace_back(describe(*site)).callsMayBeMissing =
        !unwovenSymbols_.empty() && unwovenSymbols_.contains(site->facts.symbol);
}

} // namespace weft::reader

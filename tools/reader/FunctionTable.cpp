#include "tools/reader/FunctionTable.h"

#include "common/support/Varint.h"

#include <climits>

#include <fmt/core.h>

namespace weft::reader {
namespace {

constexpr std::uint32_t DenseIds = 1U << 21;

bool readText(const std::uint8_t *&next, const std::uint8_t *end, const char *&text) {
  text = reinterpret_cast<const char *>(next);
  next = std::find(next, end, 0);
  if (next == end)
    return false;
  ++next;
  return true;
}

// A call join point stays apart from the definition that it calls, or each call would count twice.
std::string keyOf(const FunctionInfo &info) {
  return (info.flags & CallJoinPoint ? "call " : "") + info.symbol;
}

Function describe(const Site &site, std::uint32_t index) {
  const FunctionInfo &info = site.info;
  return {.index = index,
          .line = info.line,
          .name = info.name.empty() ? info.symbol : info.name,
          .parameters = info.parameters,
          .symbol = info.symbol,
          .className = info.classes.substr(0, info.classes.find('\n')),
          .classes = info.classes,
          .file = info.file,
          .module = info.module,
          .binary = site.binary,
          .isLocal = (info.flags & LocalSymbol) != 0};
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
  sites_.push_back({.info = {.name = "(unknown)"}});
  functions_.push_back(describe(sites_.back(), 0));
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
    const auto bytes = readPayload(file, block, payload) ? decompress(payload) : std::nullopt;
    if (!bytes || !parse(*bytes, functionsByProgram_[program], *ids))
      damaged.push_back(block);
  }
  if (damaged.empty())
    loaded_[key] = ids;
  return ids;
}

bool FunctionTable::parse(std::span<const std::uint8_t> bytes, Indexes &bySymbol,
                          FunctionIds &ids) {
  const std::uint8_t *next = bytes.data(), *const end = next + bytes.size();
  const char *binary = nullptr;
  if (!readText(next, end, binary) || next == end || std::strlen(binary) > PATH_MAX)
    return false;
  const bool inProgram = *next++ != 0;
  while (next != end) {
    std::uint64_t id = 0, flags = 0, line = 0;
    if (!readVarint(next, end, id) || !readVarint(next, end, flags) ||
        !readVarint(next, end, line) || id > format::MaxFunctionId)
      return false;
    FunctionFacts facts{.line = static_cast<std::uint32_t>(line),
                        .flags = static_cast<std::uint32_t>(flags)};
    for (const auto text : FunctionTexts)
      if (!readText(next, end, facts.*text))
        return false;
    if (facts.is(UnwovenCopy)) {
      unwovenSymbols_.insert(facts.symbol);
      continue;
    }
    ids.set(id, addSite(facts, binary, inProgram, bySymbol));
  }
  return true;
}

std::uint32_t FunctionTable::addSite(const FunctionFacts &facts, const char *binary, bool inProgram,
                                     Indexes &bySymbol) {
  const auto [entry, isNew] = sitesByIdentity_.try_emplace(
      fmt::format("{}\n{}\n{}\n{}\n{}\n{}", facts.symbol, facts.file, facts.module, facts.flags,
                  binary, std::hash<std::string_view>()(facts.signature)),
      sites_.size());
  if (isNew) {
    Site &added = sites_.emplace_back(Site{FunctionInfo::copyOf(facts), binary, inProgram});
    added.function = functionFor(added, bySymbol);
  }
  const Site &site = sites_[entry->second];
  if (!facts.is(LocalSymbol))
    bySymbol.try_emplace(keyOf(site.info), site.function);
  // A light copy has no signature.
  std::string &signature = functions_[site.function].signature;
  if (signature.empty())
    signature = site.info.signature;
  return site.info.signature.empty() || site.info.signature == signature
             ? site.function
             : SiteReference | entry->second;
}

// Within a program an external symbol is one function. Between programs, and for a local symbol,
// the file must agree too.
std::uint32_t FunctionTable::functionFor(const Site &site, Indexes &bySymbol) {
  const FunctionInfo &info = site.info;
  const std::string symbol = keyOf(info);
  if (const auto found = bySymbol.find(symbol);
      found != bySymbol.end() && !(info.flags & LocalSymbol))
    return found->second;

  const auto [entry, isNew] =
      functionsByDefinition_.try_emplace(symbol + '\n' + info.file, functions_.size());
  if (isNew)
    functions_.push_back(describe(site, entry->second));
  return entry->second;
}

void FunctionTable::finish() {
  for (Function &function : functions_)
    function.callsMayBeMissing = unwovenSymbols_.contains(function.symbol);
  sitesByIdentity_ = {};
  functionsByDefinition_ = {};
  functionsByProgram_ = {};
  loaded_ = {};
}

} // namespace weft::reader

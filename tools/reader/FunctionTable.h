// The functions of all of a trace's files, and what each file's ids stand for.
#pragma once

#include "common/hosted/FunctionInfo.h"
#include "tools/reader/Blocks.h"
#include "tools/reader/Event.h"

#include <weft/reader.hpp>

#include <deque>
#include <unordered_map>
#include <unordered_set>

namespace weft::reader {

// One binary's copy of a function.
struct Site {
  FunctionInfo info;
  std::string binary;
  bool inProgram = false;
  std::uint32_t function = 0;
};

// Two binaries can know different things about one function's types, and so record its values
// differently. A site that differs from its function is referred to by this bit and its own index.
constexpr std::uint32_t SiteReference = 1U << 31;

// From a file's ids to functions' indexes, or to site references. Function 0 stands for every id
// whose name was lost.
class FunctionIds {
public:
  FunctionIds();

  std::uint32_t operator[](std::uint64_t id) const;
  void set(std::uint32_t id, std::uint32_t function);

  // The event for each op, up to some id. An op that needs more than its time has no depth change.
  std::span<const EventHead> byOp() const { return byOp_; }

private:
  std::vector<EventHead> byOp_;
  std::unordered_map<std::uint64_t, std::uint32_t> sparse_;
};

class FunctionTable {
public:
  FunctionTable();

  // Reads a file's Functions blocks, unless another file of the program had the same ones. Those
  // that cannot be read are added to `damaged`.
  std::shared_ptr<const FunctionIds> load(const File &file, const std::string &program,
                                          std::span<const BlockPlace> blocks,
                                          std::vector<BlockPlace> &damaged);
  // Call after the last load().
  void finish();

  const std::vector<Function> &functions() const { return functions_; }
  const std::deque<Site> &sites() const { return sites_; }

private:
  using Indexes = std::unordered_map<std::string, std::uint32_t>;

  bool parse(std::span<const std::uint8_t> bytes, Indexes &bySymbol, FunctionIds &ids);
  // Returns what FunctionIds holds for the site.
  std::uint32_t addSite(const FunctionFacts &facts, const char *binary, bool inProgram,
                        Indexes &bySymbol);
  std::uint32_t functionFor(const Site &site, Indexes &bySymbol);

  std::vector<Function> functions_;
  std::deque<Site> sites_;
  Indexes sitesByIdentity_;
  Indexes functionsByDefinition_;
  std::unordered_map<std::string, Indexes> functionsByProgram_;
  std::unordered_set<std::string> unwovenSymbols_;
  std::unordered_map<std::string, std::shared_ptr<const FunctionIds>> loaded_;
};

} // namespace weft::reader

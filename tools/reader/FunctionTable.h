// The functions of all of a trace's files, and what each file's ids stand for.
#pragma once

#include "common/abi/FunctionFacts.h"
#include "tools/reader/Blocks.h"
#include "tools/reader/Event.h"
#include "tools/reader/TextMap.h"

#include <weft/reader.hpp>

#include <deque>
#include <unordered_map>
#include <unordered_set>

namespace weft::reader {

// One binary's copy of a function.
struct Site {
  FunctionFacts facts;
  const char *binary = "";
  bool inProgram = false;
  std::uint32_t function = 0;
  const Site *nextCopy = nullptr;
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

// A trace names every woven function, called or not, and every command waits for this table. So the
// texts stay where they were decompressed.
class FunctionTable {
public:
  FunctionTable();

  // Reads a file's Functions blocks, unless another file of the program had the same ones. Those
  // that cannot be read are added to `damaged`.
  std::shared_ptr<const FunctionIds> load(const File &file, const std::string &program,
                                          std::span<const BlockPlace> blocks,
                                          std::vector<BlockPlace> &damaged);

  // The rest is for after the last load().
  void finish();

  const std::vector<Function> &functions() const { return functions_; }
  const std::deque<Site> &sites() const { return sites_; }
  const Site &firstSiteOf(const Function &function) const { return *firstSites_[function.index]; }

private:
  bool parse(std::span<const std::uint8_t> bytes, std::uint64_t program, FunctionIds &ids);
  std::uint32_t functionFor(const FunctionFacts &facts, std::uint64_t symbol,
                            std::uint64_t program);
  void addSite(const Site &site);
  std::uint32_t referenceTo(std::uint32_t index) const;

  std::vector<Function> functions_;
  std::vector<Site *> firstSites_; // of each function
  std::deque<Site> sites_;
  std::deque<Bytes> texts_;

  TextMap sitesByRecord_, functionsByFile_, functionsByProgram_;
  std::unordered_set<std::string> unwovenSymbols_;
  std::unordered_map<std::string, std::shared_ptr<const FunctionIds>> loaded_;
};

} // namespace weft::reader

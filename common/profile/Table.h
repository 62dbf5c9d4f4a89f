// Adds up the logs of one or more processes into a row for each function.
#pragma once

#include "common/pointcut/Pointcut.h"
#include "common/profile/Log.h"
#include "common/support/PairMap.h"

namespace weft::profile {

// Gives names to machine code. Without one, only functions with a gate in machine code have names.
struct Namer {
  // Appends the functions at a link-time address, innermost first: all but the last were inlined.
  void (*name)(const FileRecord &file, const char *path, std::uint64_t address,
               Array<FunctionFacts> &functions, void *data) = nullptr;
  void *data = nullptr;
};

struct Row {
  const char *symbol, *name, *parameters, *file;
  std::uint32_t flags;
  bool isWoven;    // so `calls` is known
  bool isSelected; // by the pointcut
  bool isUnnamed;  // it stands for code in the binary `name`
  bool wasInlined; // in some sample, where its calls are not counted
  std::uint64_t calls, samples;
  std::uint64_t selfNs, totalNs; // a recursive function's total counts each sample once
  std::uint64_t countedTotalNs;  // the total of the counted calls
  std::uint64_t symbolNs;        // in its own machine code, with all that was inlined there
  std::uint32_t nextWithSymbol, lastInTotal, lastInCountedTotal;
};

struct Totals {
  const char *program = ""; // of the first process
  std::uint32_t process = 0, processes = 0;
  std::uint32_t flags = 0; // of LogHeader
  std::uint64_t samples = 0;
  std::uint64_t cpuNs = 0;        // the program's own, as sampled
  std::uint64_t unselectedNs = 0; // the part of that in no row
  std::uint64_t cutStackNs = 0;
  std::uint64_t weftNs = 0;
  std::uint64_t unsampledNs = 0;
};

// It points into the logs and to the namer's texts, which must outlast it.
class Table {
public:
  explicit Table(Namer namer = {}) : namer_(namer) {}

  // The bytes are aligned to 8, and are not trusted. False if they are no log of this version.
  bool add(std::span<const std::uint8_t> log);

  const Totals &totals() const { return totals_; }
  // Those worth showing, by self time and then by calls.
  Array<const Row *> sortedRows() const;
  bool ranOutOfMemory() const { return failed_ || (totals_.flags & LogHeader::RanOutOfMemory); }

private:
  class LogReader;

  // Null if memory ran out. It is valid until the next call.
  Row *rowFor(const FunctionFacts &function, bool isWoven, bool &isNew);

  Namer namer_;
  Totals totals_;
  Array<Row> rows_;
  PairMap<std::uint32_t> newestWithSymbol_; // rows are numbered from 1
  std::uint32_t stacks_ = 0;
  bool failed_ = false;
};

} // namespace weft::profile

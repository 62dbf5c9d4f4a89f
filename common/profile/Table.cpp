#include "common/profile/Table.h"

#include "common/profile/BuildHash.h"

#include <tuple>

namespace weft::profile {
namespace {

const char *baseName(const char *path) {
  const char *const slash = std::strrchr(path, '/');
  return slash ? slash + 1 : path;
}

// Debug information may spell a path in another way than a site does, and a symbol table has none.
bool isSameFunction(const Row &row, const FunctionFacts &function, bool isWoven) {
  if (std::strcmp(row.symbol, function.symbol) != 0)
    return false;
  const bool rowIsLocal = (row.flags & LocalSymbol) != 0;
  if (row.isWoven && isWoven)
    return rowIsLocal == function.is(LocalSymbol) &&
           (!rowIsLocal || std::strcmp(row.file, function.file) == 0);
  return (row.isWoven && !rowIsLocal) || (isWoven && !function.is(LocalSymbol)) || !*row.file ||
         !*function.file || std::strcmp(baseName(row.file), baseName(function.file)) == 0;
}

// Entries, stubs and twins, and a runtime that is linked statically.
bool isWeftsOwn(std::string_view symbol) {
  return (symbol.starts_with("__weft_") && !symbol.starts_with("__weft_body.")) ||
         symbol.starts_with("_ZN4weft");
}

// The record as a T with its texts, or null if it is another kind or is cut short.
template <class T> const T *recordAs(const Record &record, std::span<const char *> texts = {}) {
  if (record.kind != T::OwnKind || record.bytes < sizeof(T))
    return nullptr;
  const char *next = reinterpret_cast<const char *>(&record) + sizeof(T);
  const char *const end = reinterpret_cast<const char *>(&record) + record.bytes;
  for (const char *&text : texts) {
    text = next;
    if (next = std::find(next, end, '\0'); next++ == end)
      return nullptr;
  }
  return static_cast<const T *>(&record);
}

} // namespace

Row *Table::rowFor(const FunctionFacts &function, bool isWoven, bool &isNew) {
  const std::uint64_t hash = mixHash(1, function.symbol);
  const std::uint32_t *const newest = newestWithSymbol_.find(hash, 0);
  isNew = false;
  for (std::uint32_t number = newest ? *newest : 0; number != 0;
       number = rows_[number - 1].nextWithSymbol)
    if (isSameFunction(rows_[number - 1], function, isWoven))
      return &rows_[number - 1];
  isNew = true;
  failed_ |= !rows_.push({.symbol = function.symbol,
                          .name = function.name,
                          .parameters = function.parameters,
                          .file = function.file,
                          .nextWithSymbol = newest ? *newest : 0}) ||
             !newestWithSymbol_.set(hash, 0, static_cast<std::uint32_t>(rows_.size()));
  return failed_ ? nullptr : &rows_.back();
}

class Table::LogReader {
public:
  LogReader(Table &table, std::span<const std::uint8_t> records)
      : table_(table), totals_(table.totals_) {
    // Counts and nodes may name a function whose record comes later.
    forEach(records, &LogReader::readNames);
    forEach(records, &LogReader::readNumbers);
    table_.failed_ |= files_.failed() || nodes_.failed() || frames_.failed();
  }

private:
  struct File {
    const FileRecord *record;
    const char *path;
  };

  // One function at an address. Those of one address are consecutive, innermost first.
  struct Frame {
    std::uint32_t row; // an index
    bool isInlined;
  };

  struct Place {
    std::uint32_t firstFrame = 0, frameCount = 0; // none in Weft's own code
  };

  struct Node {
    std::uint32_t caller;
    Place place;
  };

  void forEach(std::span<const std::uint8_t> bytes, void (LogReader::*read)(const Record &)) {
    while (bytes.size() >= sizeof(Record) && !table_.failed_) {
      const auto &record = *reinterpret_cast<const Record *>(bytes.data());
      if (record.bytes == 0 || record.bytes % alignof(Record) != 0 || record.bytes > bytes.size())
        return;
      (this->*read)(record);
      bytes = bytes.subspan(record.bytes);
    }
  }

  std::uint32_t indexOf(const Row &row) const {
    return static_cast<std::uint32_t>(&row - table_.rows_.data());
  }

  void readNames(const Record &record) {
    const char *texts[4];
    if (const auto *process = recordAs<ProcessRecord>(record, {texts, 2})) {
      if (totals_.processes++ == 0) {
        totals_.program = texts[0];
        totals_.process = process->id;
      }
      // If its rules file is gone, it selects only what the process says that it does.
      Message ignored;
      pointcut_.parse(texts[1], {}, ignored);
    } else if (const auto *file = recordAs<FileRecord>(record, {texts, 1})) {
      files_.push({file, texts[0]});
    } else if (const auto *function = recordAs<FunctionRecord>(record, texts)) {
      addWoven(*function, {.symbol = texts[0],
                           .name = texts[1],
                           .parameters = texts[2],
                           .file = texts[3],
                           .flags = function->flags});
    }
  }

  void addWoven(const FunctionRecord &record, const FunctionFacts &function) {
    bool isNew = false;
    Row *const row = table_.rowFor(function, /*isWoven=*/true, isNew);
    if (!row)
      return;
    row->isSelected = (row->isWoven && row->isSelected) || record.isSelected != 0;
    row->isWoven = true;
    row->flags = function.flags;
    row->name = function.name;
    row->parameters = function.parameters;
    row->file = function.file;
    table_.failed_ |= !rowOfId_.set(record.id, 0, indexOf(*row));
  }

  void readNumbers(const Record &record) {
    if (const auto *counts = recordAs<CountsRecord>(record)) {
      const std::span words(reinterpret_cast<const std::uint64_t *>(counts + 1),
                            (record.bytes - sizeof *counts) / sizeof(std::uint64_t));
      for (std::size_t id = 0; id + 1 < words.size(); ++id)
        if (const std::uint32_t *const row = words[id + 1] ? rowOfId_.find(id, 0) : nullptr)
          table_.rows_[*row].calls += words[id + 1];
    } else if (const auto *node = recordAs<NodeRecord>(record)) {
      const std::uint32_t caller = node->caller <= nodes_.size() ? node->caller : 0;
      if (nodes_.push({caller, placeOf(*node)}) && node->selfNs != 0)
        charge(*node);
    }
  }

  Place placeOf(const NodeRecord &node) {
    if (const Place *const known = places_.find(node.file, node.address))
      return *known;
    Place place{static_cast<std::uint32_t>(frames_.size())};
    addFrames(node,
              node.file - 1 < files_.size() ? files_[node.file - 1] : File{nullptr, "unknown"});
    place.frameCount = static_cast<std::uint32_t>(frames_.size()) - place.firstFrame;
    places_.set(node.file, node.address, place);
    return place;
  }

  void addFrames(const NodeRecord &node, const File &file) {
    const std::uint32_t *const woven = rowOfId_.find(node.function, 0);
    if (!woven && std::string_view(baseName(file.path)).starts_with("libweft.so"))
      return;
    Array<FunctionFacts> functions;
    if (file.record && table_.namer_.name)
      table_.namer_.name(*file.record, file.path, node.address, functions, table_.namer_.data);
    if (!woven && !functions.empty() && isWeftsOwn(functions.back().symbol))
      return;
    if (woven && !functions.empty())
      functions.pop();
    for (const FunctionFacts &function : functions)
      addFrame(function, file, woven || &function != &functions.back());
    if (woven)
      frames_.push({*woven, /*isInlined=*/false});
    else if (functions.empty())
      if (Row *const row =
              addFrame({.symbol = file.path, .name = baseName(file.path)}, file, false))
        row->isUnnamed = true;
  }

  Row *addFrame(const FunctionFacts &function, const File &file, bool isInlined) {
    bool isNew = false;
    Row *const row = table_.rowFor(function, /*isWoven=*/false, isNew);
    if (!row)
      return nullptr;
    if (isNew)
      row->isSelected =
          pointcut_.matches({function, file.path, file.record && file.record->isProgram != 0});
    // All that is inlined of an armed exact function is its gate, which makes a counted call.
    frames_.push({indexOf(*row), isInlined && !(row->isWoven && !(row->flags & Light))});
    return row;
  }

  void charge(const NodeRecord &sampled) {
    const std::uint64_t ns = sampled.selfNs;
    const Place innermost = nodes_.back().place;
    if (innermost.frameCount == 0) {
      totals_.weftNs += ns;
      return;
    }
    totals_.cpuNs += ns;
    table_.rows_[frames_[innermost.firstFrame + innermost.frameCount - 1].row].symbolNs += ns;
    const std::uint32_t stack = ++table_.stacks_;
    bool isCharged = false;
    for (std::size_t number = nodes_.size(); number != 0; number = nodes_[number - 1].caller) {
      const Place place = nodes_[number - 1].place;
      for (const Frame &frame : frames_.span().subspan(place.firstFrame, place.frameCount)) {
        Row &row = table_.rows_[frame.row];
        if (!row.isSelected)
          continue;
        if (!std::exchange(isCharged, true)) {
          row.selfNs += ns;
          row.samples += sampled.samples;
        }
        row.wasInlined |= frame.isInlined;
        if (std::exchange(row.lastInTotal, stack) != stack)
          row.totalNs += ns;
        if (!frame.isInlined && std::exchange(row.lastInCountedTotal, stack) != stack)
          row.countedTotalNs += ns;
      }
    }
    totals_.unselectedNs += isCharged ? 0 : ns;
  }

  Table &table_;
  Totals &totals_;
  Pointcut pointcut_;
  Array<File> files_;
  PairMap<std::uint32_t> rowOfId_;
  PairMap<Place> places_;
  Array<Frame> frames_;
  Array<Node> nodes_;
};

bool Table::add(std::span<const std::uint8_t> log) {
  if (log.size() < sizeof(LogHeader))
    return false;
  const auto &header = *reinterpret_cast<const LogHeader *>(log.data());
  if (header.version != LogVersion)
    return false;
  totals_.flags |= header.flags;
  totals_.samples += header.samples;
  totals_.weftNs += header.stubNs;
  totals_.cutStackNs += header.cutStackNs;
  totals_.unsampledNs += header.processNs - std::min(header.processNs, header.sampledNs);
  const LogReader reader(*this, log.subspan(sizeof header));
  return true;
}

Array<const Row *> Table::sortedRows() const {
  Array<const Row *> shown;
  // Those such as _start, which only stand at the bottom of every stack, tell nothing.
  for (const Row &row : rows_)
    if (row.isSelected && (row.calls != 0 || row.selfNs != 0 ||
                           (row.totalNs != 0 && (row.isWoven || row.wasInlined))))
      shown.push(&row);
  std::ranges::sort(shown, {}, [](const Row *row) {
    return std::tuple(~row->selfNs, ~row->totalNs, ~row->calls, std::string_view(row->name), row);
  });
  return shown;
}

} // namespace weft::profile

// Numbers are formatted as integers, since the program's locale would choose the decimal point.
#include "common/profile/Print.h"

#include "common/profile/BuildHash.h"
#include "common/values/Render.h"

#include <cinttypes>
#include <cstdarg>
#include <cstdio>

namespace weft::profile {
namespace {

constexpr std::uint64_t Millisecond = 1'000'000;

struct Cell {
  char text[32] = "-";
};

// To three digits or more, from thousandths of a nanosecond.
Cell fineTime(std::uint64_t picoseconds) {
  const char *unit = "ns";
  for (const char *larger : {"us", "ms", "s"})
    if (picoseconds >= 1'000'000) {
      picoseconds /= 1000;
      unit = larger;
    }
  const int decimals = picoseconds < 10'000 ? 2 : 1;
  Cell cell;
  std::snprintf(cell.text, sizeof cell.text, "%" PRIu64 ".%0*" PRIu64 " %s", picoseconds / 1000,
                decimals, picoseconds % 1000 / (decimals == 2 ? 10 : 100), unit);
  return cell;
}

// A sample is worth milliseconds, so more digits would be noise.
Cell sampledTime(std::uint64_t ns) {
  Cell cell;
  if (ns != 0)
    std::snprintf(cell.text, sizeof cell.text, "%" PRIu64 " ms",
                  std::max<std::uint64_t>((ns + Millisecond / 2) / Millisecond, 1));
  return cell;
}

std::uint64_t thousandths(std::uint64_t part, std::uint64_t whole) {
  return static_cast<std::uint64_t>(1000.0 * static_cast<double>(part) /
                                    static_cast<double>(std::max<std::uint64_t>(whole, 1)));
}

Cell share(std::uint64_t part, std::uint64_t whole) {
  Cell cell;
  if (part != 0)
    std::snprintf(cell.text, sizeof cell.text, "%" PRIu64 ".%" PRIu64 "%%",
                  thousandths(part, whole) / 10, thousandths(part, whole) % 10);
  return cell;
}

bool hasTimePerCall(const Row &row) { return row.calls != 0 && row.countedTotalNs != 0; }

class Printer {
public:
  Printer(const Table &table, const Style &style, Array<char> &out)
      : table_(table), totals_(table.totals()), style_(style), rows_(table.sortedRows()),
        out_(out) {}

  void printText() {
    addHeading();
    addFormatted("%12s %10s %10s %6s %10s  function\n", "calls", "total", "self", "share",
                 "per call");
    for (const Row *row : rows_) {
      countRow(mixHash(1, row->name), 0);
      countRow(mixHash(1, row->name), mixHash(1, row->parameters));
    }
    const std::size_t shown = std::min(rows_.size(), style_.maxRows ? style_.maxRows : SIZE_MAX);
    for (const Row *row : rows_.span().first(shown))
      addTextRow(*row);
    if (shown < rows_.size())
      addFormatted("and %zu more; write the profile to a file to get them all\n",
                   rows_.size() - shown);
    if (totals_.unselectedNs != 0)
      addFormatted("%s were under no function that the pointcut selects.\n",
                   sampledTime(totals_.unselectedNs).text);
    forEachProblem([&](const char *problem) {
      add("weft: ");
      addPlain(problem);
      add("\n");
    });
  }

  void printJson() {
    add("{\"program\": ");
    addString(totals_.program);
    addMember("pid", totals_.process);
    addMember("processes", totals_.processes);
    addMember("cpu_ns", totals_.cpuNs);
    addMember("samples", totals_.samples);
    addMember("weft_ns", totals_.weftNs);
    addMember("unselected_ns", totals_.unselectedNs);
    addMember("unsampled_ns", totals_.unsampledNs);
    add(", \"functions\": [");
    for (const char *separator = ""; const Row *row : rows_) {
      add(std::exchange(separator, ", "));
      addJsonRow(*row);
    }
    add("], \"problems\": [");
    const char *separator = "";
    forEachProblem([&](const char *problem) {
      add(std::exchange(separator, ", "));
      addString(problem);
    });
    add("]}\n");
  }

private:
  void add(std::string_view text) { out_.append(text); }

  [[gnu::format(printf, 2, 3)]] void addFormatted(const char *format, ...) {
    char piece[128];
    std::va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(piece, sizeof piece, format, arguments);
    va_end(arguments);
    add(piece);
  }

  void addPlain(std::string_view text) {
    renderLeaf({.kind = Leaf::Kind::Formatted, .text = text}, ValueStyle::Text, out_);
  }

  void addString(std::string_view text) {
    renderLeaf({.kind = Leaf::Kind::Text, .text = text}, ValueStyle::Json, out_);
  }

  void addMember(const char *key, std::uint64_t number) {
    addFormatted(", \"%s\": %" PRIu64, key, number);
  }

  template <class Visit> void forEachProblem(Visit visit) const {
    const std::uint64_t sampledNs = totals_.cpuNs + totals_.weftNs;
    if (table_.ranOutOfMemory())
      visit("memory for the profile ran out, so calls or samples are missing; narrow the pointcut");
    if (totals_.flags & LogHeader::WasAbandoned)
      visit("profiling ended early, because `weft profile` was stopped for too long");
    if (totals_.unsampledNs > sampledNs / 5 + 25 * Millisecond)
      visit(Message()
                .add("%s more of CPU time were not sampled, as in short threads on a busy machine",
                     sampledTime(totals_.unsampledNs).text)
                .text());
    if (totals_.cutStackNs > sampledNs / 20)
      visit(Message()
                .add("the outermost calls are unknown for %s, so their totals are too low; that "
                     "happens in fibers, very deep stacks and code without unwind tables",
                     sampledTime(totals_.cutStackNs).text)
                .text());
    std::ranges::for_each(style_.problems, visit);
  }

  void addHeading() {
    add("weft: profile of ");
    addPlain(totals_.program);
    addFormatted(", process %u", totals_.process);
    if (totals_.processes > 1)
      addFormatted(" and %u more", totals_.processes - 1);
    if (totals_.cpuNs + totals_.weftNs == 0)
      return add(": what was profiled took too little CPU time for a sample\n");
    addFormatted(": %s of CPU time in %" PRIu64 " sample",
                 totals_.cpuNs != 0 ? sampledTime(totals_.cpuNs).text : "0 ms", totals_.samples);
    add(totals_.samples != 1 ? "s" : "");
    if (totals_.weftNs != 0)
      addFormatted(", without %s in Weft's own code", sampledTime(totals_.weftNs).text);
    add("\n");
  }

  void countRow(std::uint64_t name, std::uint64_t parameters) {
    isRepeated_.set(name, parameters, isRepeated_.find(name, parameters) != nullptr);
  }

  bool isRepeated(std::uint64_t name, std::uint64_t parameters) const {
    const bool *const found = isRepeated_.find(name, parameters);
    return found && *found;
  }

  void addTextRow(const Row &row) {
    Cell calls;
    if (row.isWoven)
      std::snprintf(calls.text, sizeof calls.text, "%" PRIu64, row.calls);
    const Cell perCall =
        hasTimePerCall(row) ? fineTime(thousandths(row.countedTotalNs, row.calls)) : Cell();
    addFormatted("%12s %10s %10s %6s %10s  ", calls.text, sampledTime(row.totalNs).text,
                 sampledTime(row.selfNs).text, share(row.selfNs, totals_.cpuNs).text, perCall.text);
    add(row.isUnnamed ? "[in " : "");
    addPlain(row.name);
    add(row.isUnnamed ? "]" : "");
    // Only as much is shown as tells it from the other rows.
    const std::uint64_t name = mixHash(1, row.name);
    if (isRepeated(name, 0))
      addPlain(row.parameters);
    if (isRepeated(name, mixHash(1, row.parameters))) {
      const bool fileTells = *row.file && (!row.isWoven || (row.flags & LocalSymbol));
      add(fileTells ? " in " : " as ");
      addPlain(fileTells ? row.file : row.symbol);
    }
    add(!row.wasInlined ? "\n" : row.calls != 0 ? " [also inlined]\n" : " [inlined]\n");
  }

  void addJsonRow(const Row &row) {
    add("{\"name\": ");
    addString(row.isUnnamed ? Message().add("[in %s]", row.name).text() : row.name);
    add(", \"symbol\": ");
    addString(row.isUnnamed ? "" : row.symbol);
    if (row.isWoven)
      addMember("calls", row.calls);
    else
      add(", \"calls\": null");
    addMember("self_ns", row.selfNs);
    addMember("total_ns", row.totalNs);
    if (hasTimePerCall(row)) {
      const std::uint64_t picoseconds = thousandths(row.countedTotalNs, row.calls);
      addFormatted(", \"per_call_ns\": %" PRIu64 ".%03" PRIu64, picoseconds / 1000,
                   picoseconds % 1000);
    }
    addMember("symbol_ns", row.symbolNs);
    addMember("samples", row.samples);
    add(row.wasInlined ? ", \"inlined\": true" : "");
    add(", \"file\": ");
    addString(row.file);
    add("}");
  }

  const Table &table_;
  const Totals &totals_;
  const Style &style_;
  const Array<const Row *> rows_;
  PairMap<bool> isRepeated_;
  Array<char> &out_;
};

} // namespace

void print(const Table &table, const Style &style, Array<char> &out) {
  Printer printer(table, style, out);
  if (style.isJson)
    printer.printJson();
  else
    printer.printText();
}

} // namespace weft::profile

#include "tools/weft/map/Printer.h"

#include "tools/cli/Output.h"
#include "tools/cli/Text.h"

#include <unordered_map>

#include <fmt/compile.h>

namespace weft::map {
namespace {

using namespace codemap;

// Names and files repeat, so each is made safe only once.
class SpellingPrinter : public Printer {
protected:
  explicit SpellingPrinter(CodeMap &map) : map_(map) {}

  virtual std::string spell(const Function &function) const = 0;
  virtual std::string spell(const char *file) const = 0;

  template <class Thing> const std::string &spelled(const Thing *thing) {
    const auto [entry, isNew] = spellings_.try_emplace(thing);
    if (isNew) {
      if constexpr (std::is_same_v<Thing, char>)
        entry->second = spell(thing);
      else
        entry->second = spell(*thing);
    }
    return entry->second;
  }

  template <class Format, class... Arguments>
  void print(const Format &format, const Arguments &...arguments) {
    fmt::memory_buffer text;
    fmt::format_to(fmt::appender(text), format, arguments...);
    write({text.data(), text.size()});
  }

  void write(std::string_view text) { output_ << text; }
  void flush() { output_.finish(); }

  // Each is valid until the next call.
  std::span<const LineRow> linesOf(const Region &region) {
    map_.linesOf(region, lines_);
    return lines_;
  }
  std::span<const Frame> stackAt(std::uint64_t address) {
    map_.stackAt(address, stack_);
    return stack_;
  }

  CodeMap &map() const { return map_; }

private:
  CodeMap &map_;
  cli::Output output_;
  std::unordered_map<const void *, std::string> spellings_;
  std::vector<LineRow> lines_;
  std::vector<Frame> stack_;
};

class TextPrinter final : public SpellingPrinter {
public:
  explicit TextPrinter(CodeMap &map) : SpellingPrinter(map) {}

  void regions(std::span<const Region *const> regions, bool withLines) override {
    write("     address     size  function\n");
    for (const Region *region : regions) {
      std::size_t indent = 0;
      for (const Region *outer = region->parent; outer; outer = outer->parent)
        indent += 2;
      print(FMT_COMPILE("{:#12x} {:8}  {:{}}"), region->range.start, region->range.size(), "",
            indent);
      write(spelled(region->function));
      if (region->aliasOf)
        write(" [alias]");
      if (region->parent)
        printSource("  inlined at ", region->call);
      else
        printSource("  ", region->function->source());
      write("\n");
      if (withLines)
        printLines(*region, indent);
    }
    flush();
  }

  void stacks(std::span<const std::uint64_t> addresses) override {
    for (const std::uint64_t address : addresses) {
      print(FMT_COMPILE("{:#x}  "), address);
      const std::span<const Frame> stack = stackAt(address);
      if (stack.empty())
        print(FMT_COMPILE("(no function, in {})\n"),
              cli::terminalText(holding(map().binary().code(), address)->name));
      for (const Frame &frame : stack) {
        write(spelled(frame.region->function));
        printSource("  ", frame.source);
        write(frame.region->parent ? "\n  inlined into " : "\n");
      }
    }
    flush();
  }

  void ranking(std::span<const InlinedTotal> totals) override {
    write("     bytes        own   copies  function\n");
    for (const InlinedTotal &total : totals) {
      print(FMT_COMPILE("{:10} {:10} {:8}  "), total.bytes, total.ownBytes, total.copies);
      write(spelled(total.function));
      printSource("  ", total.function->source());
      write("\n");
    }
    flush();
  }

private:
  std::string spell(const Function &function) const override {
    std::string text = function.info().name + function.info().parameters;
    if (function.generated())
      text +=
          text == function.symbol() ? " [generated]" : " [generated: " + function.symbol() + "]";
    return cli::terminalText(text);
  }

  std::string spell(const char *file) const override { return cli::terminalText(file); }

  void printSource(std::string_view before, const SourceLine &source) {
    if (!*source.file)
      return;
    write(before);
    write(spelled(source.file));
    print(FMT_COMPILE(":{}"), source.line);
    if (source.column != 0)
      print(FMT_COMPILE(":{}"), source.column);
  }

  void printLines(const Region &region, std::size_t indent) {
    for (const LineRow &row : linesOf(region)) {
      print(FMT_COMPILE("{:#12x} {:{}}|"), row.address, "", indent + 10);
      printSource(" ", row.source);
      write(*row.source.file ? "\n" : " no line\n");
    }
  }
};

class JsonPrinter final : public SpellingPrinter {
public:
  explicit JsonPrinter(CodeMap &map) : SpellingPrinter(map) {}

  void regions(std::span<const Region *const> regions, bool withLines) override {
    write("{");
    printRegions(regions, withLines);
    finish();
  }

  void stacks(std::span<const std::uint64_t> addresses) override {
    std::vector<const Region *> regions;
    for (const std::uint64_t address : addresses) {
      const std::span<const Frame> stack = stackAt(address);
      for (auto frame = stack.rbegin(); frame != stack.rend(); ++frame)
        if (indexes_.try_emplace(frame->region).second)
          regions.push_back(frame->region);
    }
    write("{");
    printRegions(regions, false);
    write(",\n\"addresses\": ");
    printList(addresses, "\n", [&](std::uint64_t address) {
      print(FMT_COMPILE("{{\"address\": {}, \"stack\": "), address);
      printList(stackAt(address), "", [&](const Frame &frame) {
        printFunction(*frame.region->function);
        print(FMT_COMPILE(", \"region\": {}, "), indexes_[frame.region]);
        printSource(frame.source);
        write("}");
      });
      write("}");
    });
    finish();
  }

  void ranking(std::span<const InlinedTotal> totals) override {
    write("{\"inlined\": ");
    printList(totals, "\n", [&](const InlinedTotal &total) {
      printFunction(*total.function);
      print(FMT_COMPILE(", \"bytes\": {}, \"own_bytes\": {}, \"copies\": {}}}"), total.bytes,
            total.ownBytes, total.copies);
    });
    finish();
  }

private:
  std::string spell(const Function &function) const override {
    return "{\"name\": " + cli::jsonString(function.info().name) +
           ", \"symbol\": " + cli::jsonString(function.symbol()) +
           ", \"generated\": " + (function.generated() ? "true" : "false");
  }

  std::string spell(const char *file) const override {
    return *file ? cli::jsonString(file) : "null";
  }

  template <class Items, class PrintItem>
  void printList(const Items &items, std::string_view beforeItem, PrintItem printItem) {
    write("[");
    for (const auto &item : items) {
      if (&item != items.data())
        write(",");
      write(beforeItem);
      printItem(item);
    }
    write("]");
  }

  // Leaves the object open.
  void printFunction(const Function &function) { write(spelled(&function)); }

  void printSource(const SourceLine &source) {
    write("\"file\": ");
    write(spelled(source.file));
    print(FMT_COMPILE(", \"line\": {}, \"column\": {}"), source.line, source.column);
  }

  void printRegions(std::span<const Region *const> regions, bool withLines) {
    write("\"regions\": ");
    printList(regions, "\n", [&](const Region *const &region) {
      indexes_[region] = &region - regions.data();
      printFunction(*region->function);
      print(FMT_COMPILE(", \"start\": {}, \"size\": {}, \"alias\": {}, \"inlined_into\": "),
            region->range.start, region->range.size(), region->aliasOf != nullptr);
      if (region->parent) {
        print(FMT_COMPILE("{}, \"call\": {{"), indexes_[region->parent]);
        printSource(region->call);
        write("}");
      } else {
        write("null, \"call\": null");
      }
      if (withLines)
        printLines(*region);
      write("}");
    });
  }

  void printLines(const Region &region) {
    write(", \"lines\": ");
    printList(linesOf(region), "", [&](const LineRow &row) {
      print(FMT_COMPILE("{{\"address\": {}, "), row.address);
      printSource(row.source);
      write("}");
    });
  }

  void finish() {
    write("}\n");
    flush();
  }

  std::unordered_map<const Region *, std::size_t> indexes_;
};

} // namespace

std::unique_ptr<Printer> Printer::text(CodeMap &map) { return std::make_unique<TextPrinter>(map); }
std::unique_ptr<Printer> Printer::json(CodeMap &map) { return std::make_unique<JsonPrinter>(map); }

} // namespace weft::map

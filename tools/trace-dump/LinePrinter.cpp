#include "tools/trace-dump/LinePrinter.h"

#include "tools/cli/Text.h"
#include "tools/trace-dump/Units.h"

namespace weft::dump {
namespace {

using Kind = Line::Kind;

constexpr std::string_view Plain, Dim = "\x1b[2m", Red = "\x1b[31m", Yellow = "\x1b[33m",
                                  Green = "\x1b[32m", Cyan = "\x1b[36m";

std::string_view colourOf(std::uint64_t ns) {
  if (ns >= 1'000'000'000)
    return Red;
  if (ns >= 1'000'000)
    return Yellow;
  return ns >= 1000 ? Green : Plain;
}

std::string_view endingOf(reader::Exit exit) {
  constexpr std::string_view endings[] = {"", " threw", " jumped out", " still open", " suspended"};
  return endings[static_cast<int>(exit)];
}

std::string sourceOf(const reader::Function &function) {
  return function.file.empty()
             ? " // source unknown"
             : cli::terminalText(fmt::format(" // {}:{}", function.file, function.line));
}

} // namespace

void indent(cli::Output &out, std::uint32_t depth) {
  constexpr std::uint32_t Levels = 100;
  static const std::string spaces(std::size_t{2} * Levels, ' ');
  if (depth >= Levels)
    out << "[+" << depth / Levels * Levels << "] ";
  out << std::string_view(spaces.data(), std::size_t{2} * (depth % Levels));
}

std::string describeThread(const reader::Trace &trace, const reader::Thread &thread) {
  const reader::Process &process = *thread.process;
  return cli::terminalText(fmt::format("thread {} ({}) of process {} ({}){}", thread.tid,
                                       thread.name, process.pid, baseName(process.program),
                                       trace.hasSeveralHosts() ? " on " + process.host : ""));
}

LinePrinter::LinePrinter(cli::Output &out, const reader::Trace &trace, bool fullNames,
                         Columns columns)
    : out_(out), columns_(columns), names_(terminalNames(trace, fullNames)),
      sources_(trace, sourceOf) {
  if (trace.hasSeveralHosts())
    for (const reader::Process &process : trace.processes())
      hostWidth_ = std::max({hostWidth_, process.host.size() + 2, sizeof " HOST"});
}

void LinePrinter::printHeading() {
  paint(Dim, fmt::format("#{}  DURATION{:>{}}      TID   FUNCTION",
                         columns_.time ? "           TIME " : "", hostWidth_ == 0 ? "" : "HOST",
                         hostWidth_));
  out_ << '\n';
}

void LinePrinter::print(const Line &line, const reader::Thread &thread) {
  printColumns(line, thread);
  indent(out_, line.depth);
  if (line.kind == Kind::Gap)
    paint(Red, "// calls are missing here");
  else if (line.kind == Kind::Note)
    printNote(line);
  else
    printCall(line);
  out_ << '\n';
}

void LinePrinter::printColumns(const Line &line, const reader::Thread &thread) {
  if (columns_.time)
    out_.print("{:>16} ", timeText(line.ns));
  if (columns_.duration &&
      (line.kind == Kind::Leaf || line.kind == Kind::Close || line.durationNs != 0))
    paint(colourOf(line.durationNs), DurationText(line.durationNs, line.estimated).aligned());
  else if (columns_.duration)
    out_ << std::string_view("                ", DurationText::Width);
  if (thread_ != &thread) {
    thread_ = &thread;
    const std::string host = hostWidth_ == 0 ? "" : cli::terminalText(thread.process->host);
    threadColumn_ =
        columns_.tid ? fmt::format("{:>{}} {:8} | ", host, hostWidth_, thread.tid) : " | ";
  }
  if (columns_.duration)
    paint(Dim, threadColumn_);
}

void LinePrinter::printCall(const Line &line) {
  if (line.kind == Kind::Close) {
    out_ << '}';
  } else {
    out_ << names_[*line.function] << '(';
    if (line.data && columns_.values)
      out_ << values_.arguments(line.data->signature, line.data->entry);
    out_ << ')';
    if (line.origin != reader::Origin::Called)
      paint(Cyan, line.origin == reader::Origin::Resumed ? " resumed" : " began earlier");
  }
  if (line.exit != reader::Exit::Return)
    paint(line.exit <= reader::Exit::Jump ? Red : Cyan, endingOf(line.exit));
  else if (line.data && !line.data->exit.empty() && columns_.values)
    out_ << " = " << values_.result(line.data->signature, line.data->exit);
  if (line.exit == reader::Exit::Throw && line.data)
    if (const NoteFields thrown = noteIn(line.data->exit); thrown.isException())
      out_ << ' ' << notes_.exception(thrown);
  if (line.repeats > 1)
    paint(Yellow, " x " + std::to_string(line.repeats));
  if (line.kind == Kind::Open)
    out_ << " {";
  printRemarks(line);
}

NoteFields LinePrinter::noteIn(std::string_view data) const {
  NoteFields note = format::decodeNote(data);
  if (!columns_.values) {
    note.message = {};
    note.hasMessage = false;
  }
  return note;
}

void LinePrinter::printNote(const Line &line) {
  const NoteFields note = line.data ? noteIn(line.data->entry) : NoteFields();
  const std::string_view text = notes_.event(note);
  const bool hidesValue = note.kind == NoteKind::Counter && !columns_.values;
  paint(note.isException() ? Red : Cyan, hidesValue ? text.substr(0, text.rfind(" = ")) : text);
  if (line.repeats > 1)
    paint(Yellow, " x " + std::to_string(line.repeats));
}

void LinePrinter::printRemarks(const Line &line) {
  if (line.kind == Kind::Close) {
    paint(Dim, " // ");
    paint(Dim, names_[*line.function]);
  } else if (columns_.source) {
    paint(Dim, sources_[*line.function]);
  }
}

void LinePrinter::paint(std::string_view colour, std::string_view text) {
  if (out_.hasColour() && !colour.empty())
    out_ << colour << text << "\x1b[0m";
  else
    out_ << text;
}

} // namespace weft::dump

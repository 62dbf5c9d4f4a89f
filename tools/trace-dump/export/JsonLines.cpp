// JSON Lines: an object for each call, written when the call ends, or one for each note.
#include "tools/cli/Text.h"
#include "tools/trace-dump/Names.h"
#include "tools/trace-dump/NoteText.h"
#include "tools/trace-dump/export/Formats.h"

namespace weft::dump {
namespace {

std::string openingFor(const reader::Trace &trace, const reader::Thread &thread) {
  const reader::Process &process = *thread.process;
  return fmt::format(R"({{{}"pid": {}, "tid": {}, "depth": )",
                     trace.hasSeveralHosts() ? "\"host\": " + cli::jsonString(process.host) + ", "
                                             : "",
                     process.pid, thread.tid);
}

class JsonLines : public reader::Visitor {
public:
  JsonLines(const reader::Trace &trace, cli::Output &out)
      : trace_(trace), out_(out), names_(trace, [](const reader::Function &function) {
          return ", \"name\": " + cli::jsonString(function.name) + ", \"start_ns\": ";
        }) {}

  void beginThread(const reader::Thread &thread) override { opening_ = openingFor(trace_, thread); }

  void leave(const reader::Call &call) override {
    if (!call.isLastStretch())
      return;
    out_ << opening_ << call.depth << names_[*call.function] << call.firstStartNs()
         << ", \"duration_ns\": " << call.runningNs() << ", \"exit\": \""
         << reader::exitName(call.exit) << '"';
    if (call.estimated)
      out_ << ", \"estimated\": true";
    if (const std::string_view arguments = values_.arguments(call); !arguments.empty())
      out_ << ", \"args\": " << arguments;
    if (const std::string_view result = values_.result(call); !result.empty())
      out_ << ", \"result\": " << result;
    if (call.exit == reader::Exit::Throw && call.exception().isException())
      out_ << ", \"exception\": " << notes_.exception(call.exception());
    out_ << "}\n";
  }

  void abandon(const reader::Call &call) override { leave(call); }

private:
  const reader::Trace &trace_;
  cli::Output &out_;
  NameCache names_;
  reader::Values values_{reader::Values::Json};
  NoteText notes_{ValueStyle::Json};
  std::string opening_;
};

class EventLines : public reader::Visitor {
public:
  EventLines(const reader::Trace &trace, cli::Output &out) : trace_(trace), out_(out) {}

  bool wroteAny() const { return wroteAny_; }

  void beginThread(const reader::Thread &thread) override { opening_ = openingFor(trace_, thread); }

  void leave(const reader::Call &call) override {
    if (call.exit != reader::Exit::Throw)
      return;
    NoteFields unwound = call.exception();
    unwound.function = call.function->name;
    write(unwound, call.endNs, call.depth + 1);
  }

  void note(const reader::Note &note) override { write(note.fields(), note.ns, note.depth); }

private:
  void write(const NoteFields &note, std::uint64_t ns, std::uint32_t depth) {
    if (note.kind == NoteKind::Unknown)
      return;
    wroteAny_ = true;
    out_ << opening_ << depth << ", \"time_ns\": " << ns << ", " << notes_.event(note) << "}\n";
  }

  const reader::Trace &trace_;
  cli::Output &out_;
  NoteText notes_{ValueStyle::Json};
  std::string opening_;
  bool wroteAny_ = false;
};

} // namespace

void exportJsonLines(Query &query, cli::Output &out) {
  JsonLines lines(query.trace(), out);
  query.walk(lines, &out);
}

void exportEventLines(Query &query, cli::Output &out) {
  EventLines lines(query.trace(), out);
  query.walk(lines, &out);
  query.setSelectedAny(true);
  if (!lines.wroteAny())
    query.addWarning(
        "no exceptions, marks, counters or spans are selected; --format=jsonl has the calls");
}

} // namespace weft::dump

// JSON Lines: an object for each call, written when the call ends, or one for each note.
#include "tools/cli/Text.h"
#include "tools/trace-dump/Names.h"
#include "tools/trace-dump/NoteText.h"
#include "tools/trace-dump/export/Formats.h"

namespace weft::dump {
namespace {

std::string openingFor(const reader::Thread &thread) {
  return fmt::format(R"({{"pid": {}, "tid": {}, "depth": )", thread.process->pid, thread.tid);
}

class JsonLines : public reader::Visitor {
public:
  JsonLines(const reader::Trace &trace, cli::Output &out)
      : out_(out), names_(trace, [](const reader::Function &function) {
          return ", \"name\": " + cli::jsonString(function.name) + ", \"start_ns\": ";
        }) {}

  void beginThread(const reader::Thread &thread) override { opening_ = openingFor(thread); }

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
  cli::Output &out_;
  NameCache names_;
  reader::Values values_{reader::Values::Json};
  NoteText notes_{ValueStyle::Json};
  std::string opening_;
};

class EventLines : public reader::Visitor {
public:
  explicit EventLines(cli::Output &out) : out_(out) {}

  void beginThread(const reader::Thread &thread) override { opening_ = openingFor(thread); }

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
    if (note.kind != NoteKind::Unknown)
      out_ << opening_ << depth << ", \"time_ns\": " << ns << ", " << notes_.event(note) << "}\n";
  }

  cli::Output &out_;
  NoteText notes_{ValueStyle::Json};
  std::string opening_;
};

} // namespace

void exportJsonLines(Query &query, cli::Output &out) {
  JsonLines lines(query.trace(), out);
  query.walk(lines, &out);
}

void exportEventLines(Query &query, cli::Output &out) {
  EventLines lines(out);
  query.walk(lines, &out);
}

} // namespace weft::dump

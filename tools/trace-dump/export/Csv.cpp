// CSV: a row for each call, written when the call ends, with ids that join it to its caller.
#include "tools/cli/Text.h"
#include "tools/trace-dump/Names.h"
#include "tools/trace-dump/NoteText.h"
#include "tools/trace-dump/export/Formats.h"

#include <unordered_map>

namespace weft::dump {
namespace {

class Rows : public reader::Visitor {
public:
  Rows(const reader::Trace &trace, cli::Output &out)
      : out_(out), names_(trace, [](const reader::Function &function) {
          return ',' + cli::csvField(function.name) + ',';
        }) {
    out << "pid,tid,depth,name,start_ns,duration_ns,self_ns,exit,estimated,id,parent_id,host,args,"
           "result,exception\n";
  }

  void beginThread(const reader::Thread &thread) override {
    opening_ = fmt::format("{},{},", thread.process->pid, thread.tid);
    host_ = ',' + cli::csvField(thread.process->host);
  }

  void enter(const reader::Call &call) override {
    if (call.origin == reader::Origin::Resumed) [[unlikely]]
      open_.push_back(takeSuspended(call));
    else
      open_.push_back({call.inherited ? NoId : ++lastId_, open_.back().id});
  }

  void leave(const reader::Call &call) override {
    Row row = open_.back();
    open_.pop_back();
    row.selfNs += call.selfNs();
    if (call.exit == reader::Exit::Suspended) [[unlikely]]
      suspended_[call.details] = row;
    else
      write(call, row);
  }

  void abandon(const reader::Call &call) override { write(call, takeSuspended(call)); }

private:
  static constexpr std::uint64_t NoId = 0;

  struct Row {
    std::uint64_t id = NoId, parentId = NoId, selfNs = 0;
  };

  Row takeSuspended(const reader::Call &call) {
    const auto entry = suspended_.extract(call.details);
    return entry ? entry.mapped() : Row();
  }

  void write(const reader::Call &call, const Row &row) {
    if (!call.isLastStretch())
      return;
    out_ << opening_ << call.depth << names_[*call.function] << call.firstStartNs() << ','
         << call.runningNs() << ',' << row.selfNs << ',' << reader::exitName(call.exit)
         << (call.estimated ? ",1," : ",0,") << row.id << ',';
    if (row.parentId != NoId)
      out_ << row.parentId;
    out_ << host_;
    writeJson(values_.arguments(call));
    writeJson(values_.result(call));
    const bool threw = call.exit == reader::Exit::Throw && call.exception().isException();
    writeJson(threw ? notes_.exception(call.exception()) : std::string_view());
    out_ << '\n';
  }

  // JSON cannot start as a formula does, so a negative number stays a number. A semicolon, at which
  // some spreadsheets start a new cell, can only be in a string, where it has an escape.
  void writeJson(std::string_view json) {
    out_ << ',';
    if (json.empty())
      return;
    out_ << '"';
    for (const char character : json)
      if (character == '"')
        out_ << "\"\"";
      else if (character == ';')
        out_ << "\\u003b";
      else
        out_ << character;
    out_ << '"';
  }

  cli::Output &out_;
  NameCache names_;
  reader::Values values_{reader::Values::Json};
  NoteText notes_{ValueStyle::Json};
  std::string opening_, host_;
  std::vector<Row> open_{1};
  // A fiber's call keeps its details from one stretch to the next.
  std::unordered_map<const reader::CallDetails *, Row> suspended_;
  std::uint64_t lastId_ = NoId;
};

} // namespace

void exportCsv(Query &query, cli::Output &out) {
  Rows rows(query.trace(), out);
  query.walk(rows, &out);
}

} // namespace weft::dump

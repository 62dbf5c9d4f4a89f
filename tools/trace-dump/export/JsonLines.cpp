// JSON Lines: an object for each call, written when the call ends.
#include "tools/cli/Text.h"
#include "tools/trace-dump/Names.h"
#include "tools/trace-dump/export/Formats.h"

namespace weft::dump {
namespace {

class JsonLines : public reader::Visitor {
public:
  JsonLines(const reader::Trace &trace, cli::Output &out)
      : out_(out), names_(trace, [](const reader::Function &function) {
          return ", \"name\": " + cli::jsonString(function.name) + ", \"start_ns\": ";
        }) {}

  void beginThread(const reader::Thread &thread) override {
    opening_ = fmt::format(R"({{"pid": {}, "tid": {}, "depth": )", thread.process->pid, thread.tid);
  }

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
    out_ << "}\n";
  }

  void abandon(const reader::Call &call) override { leave(call); }

private:
  cli::Output &out_;
  NameCache names_;
  reader::Values values_{reader::Values::Json};
  std::string opening_;
};

} // namespace

void exportJsonLines(Query &query, cli::Output &out) {
  JsonLines lines(query.trace(), out);
  query.walk(lines, &out);
}

} // namespace weft::dump

// Prints the lines of a replay so that they read like code.
#pragma once

#include "tools/trace-dump/Lines.h"
#include "tools/trace-dump/Names.h"
#include "tools/trace-dump/NoteText.h"
#include "tools/trace-dump/Query.h"

namespace weft::dump {

// Two spaces a level. Every 100 levels it starts again after a count of them, so that the output
// of deep recursion stays in proportion.
void indent(cli::Output &out, std::uint32_t depth);

// "thread 12 (worker) of process 10 (server)", and its host if the trace has several.
std::string describeThread(const reader::Trace &trace, const reader::Thread &thread);

class LinePrinter {
public:
  struct Columns {
    bool duration = true;
    bool tid = true;
    bool time = false;
    bool source = false;
    bool values = true; // with messages and counters' values
  };

  LinePrinter(cli::Output &out, const reader::Trace &trace, bool fullNames, Columns columns);

  void printHeading();
  void print(const Line &line, const reader::Thread &thread);

private:
  void printColumns(const Line &line, const reader::Thread &thread);
  void printCall(const Line &line);
  NoteFields noteIn(std::string_view data) const;
  void printNote(const Line &line);
  void printRemarks(const Line &line);
  void paint(std::string_view colour, std::string_view text);

  cli::Output &out_;
  const Columns columns_;
  NameCache names_, sources_;
  reader::Values values_{reader::Values::Text};
  NoteText notes_{ValueStyle::Text};
  const reader::Thread *thread_ = nullptr;
  std::string threadColumn_;
  std::size_t hostWidth_ = 0; // of a column that only a trace of several hosts has
};

} // namespace weft::dump

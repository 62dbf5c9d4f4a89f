// Reads Weft's traces: open them, choose calls with a Selection, and walk them with a Visitor.
// Needs C++17. Link with `pkg-config --libs weft-reader`.
#pragma once

#include <weft/note.hpp>

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace weft::reader {

// One line that names the cause and the remedy.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

// One function as the user sees it, however many binaries and processes hold a copy. Its texts are
// as they were recorded, so escape them for wherever they are going. They live as the trace does.
struct Function {
  std::uint32_t index = 0; // in Trace::functions()
  std::uint32_t line = 0;
  std::string_view name;       // shop::Cart<int>::add
  std::string_view parameters; // (int) const
  std::string_view symbol;     // _ZNK4shop4CartIiE3addEi
  std::string_view className;  // shop::Cart<int>
  std::string_view classes;    // that class and then its bases, each followed by a line end
  std::string_view file;
  std::string_view module;
  std::string_view binary;
  const char *signature = ""; // describes recorded values
  bool isLocal = false;       // to one object file
  // Some object file has an unwoven copy of this inline function.
  bool callsMayBeMissing = false;
};

// Times are nanoseconds since the first of the trace's processes began to record.

// One process image, and so one file.
struct Process {
  std::string path; // of the file
  std::string host;
  std::string program;
  std::string options;
  std::vector<std::string> arguments;
  std::uint64_t run = 0;
  std::uint32_t pid = 0;
  std::uint32_t parentPid = 0;
  std::uint32_t snapshot = 0; // from 1 if the file is a snapshot of the process's rings
  std::uint64_t startUnixNs = 0;
  std::uint64_t startNs = 0;
  std::uint64_t endNs = 0;
  std::uint64_t fileBytes = 0;
  std::uint64_t lostEvents = 0;
  bool finished = false;  // it ended by exit, _exit or exec
  bool isRunning = false; // known only on its own machine; it then ends when the trace was opened
  bool isRing = false;    // only each thread's latest events were kept
  bool usesCycleCounter = false;
  double hookNs = 0; // what Weft added to the average recorded call, or 0 if that is not known

  // Unknown while it runs, and if nobody saw how it ended. QuickExit is _exit and its kin.
  enum class Ending : std::uint8_t { Unknown, Exit, QuickExit, Exec, Signal };
  Ending ending = Ending::Unknown;
  int signal = 0; // that killed it
};

struct Thread {
  const Process *process = nullptr;
  std::uint32_t index = 0; // in Trace::threads()
  std::uint32_t tid = 0;
  std::string name;
  std::uint64_t startNs = 0; // of its first event
  std::uint64_t endNs = 0;   // and its last
  std::uint64_t calls = 0;
  bool ended = false;
};

// `overhead=` stopped recording a function, or began to again.
struct Drop {
  const Process *process;
  const Function *function;
  std::uint64_t timeNs;
  std::uint64_t afterCalls; // at least this many were recorded before its first drop
  bool isRestored;
};

enum class Origin : std::uint8_t {
  Called,
  Earlier, // it was already under way, as at the start of a time range or of a ring's window
  Resumed, // its fiber runs again, and an earlier stretch was visited
};

enum class Exit : std::uint8_t {
  Return,
  Throw,
  Jump,      // left by longjmp, cancellation or the end of its thread
  Open,      // the trace or the time range ends first
  Suspended, // its fiber is switched out
};

// "return", "throw", "jump", "open" or "suspended".
std::string_view exitName(Exit exit);

// The parts of a Call that most calls lack.
struct CallDetails {
  std::string entryData, exitData;
  const char *signature = nullptr; // if it is not the function's
  std::uint64_t firstStartNs = 0;
  std::uint64_t earlierNs = 0;
  bool visited = false;
};

// A stretch of time in which a call was on its thread's stack. Only a call in a fiber has several.
struct Call {
  const Function *function;
  const Function *caller; // the nearest selected one, or null
  const CallDetails *details;
  std::uint64_t startNs;
  std::uint64_t endNs;     // known when the call is left
  std::uint64_t calleesNs; // in selected callees; known when the call is left
  // How much of those two times Weft's hooks took, in picoseconds, by Process::hookNs. It counts
  // the hooks of calls that are not selected too. Both are known when the call is left.
  std::uint64_t hookPs;
  std::uint64_t calleesHookPs;
  std::uint32_t depth; // among selected calls, from 0
  Origin origin;
  Exit exit;      // known when the call is left
  bool inherited; // it began before a fork, or where the file is damaged, and so does not count
  bool estimated; // the clock was not read at its start or its end

  std::uint64_t durationNs() const { return endNs - startNs; }
  std::uint64_t selfNs() const { return durationNs() - calleesNs; }
  std::uint64_t selfHookPs() const { return hookPs - calleesHookPs; }

  // Each is true for one stretch of every call that counts.
  bool isFirstStretch() const { return !inherited && origin != Origin::Resumed; }
  bool isLastStretch() const { return !inherited && exit != Exit::Suspended; }
  // When the call really began, and how long it has run: in its visited stretches so far, and before
  // a ring's window or Selection::lastCalls.
  std::uint64_t firstStartNs() const { return details ? details->firstStartNs : startNs; }
  std::uint64_t runningNs() const { return durationNs() + (details ? details->earlierNs : 0); }

  // The stretch's length, with any such earlier part.
  std::uint64_t wholeNs() const { return origin == Origin::Earlier ? runningNs() : durationNs(); }

  // The bytes that were recorded with the entry and the exit, and what describes them.
  const char *signature() const {
    return details && details->signature ? details->signature : function->signature;
  }
  std::string_view entryData() const { return details ? details->entryData : std::string_view(); }
  std::string_view exitData() const { return details ? details->exitData : std::string_view(); }
  // What it was left by. The kind is Unwound, or else nothing is known.
  NoteFields exception() const;
};

// Something that happened on a thread and is not a call.
struct Note {
  const Function *function; // the nearest selected call around it, or null
  std::uint64_t ns;
  std::uint32_t depth; // that a call would have here
  std::string_view data;

  NoteFields fields() const;
};

// Receives one thread's selected calls in order, with enter() and leave() properly nested. What it
// is given is valid until it returns, but functions, threads and processes live as the trace does.
class Visitor {
public:
  virtual ~Visitor() = default;
  virtual void beginThread(const Thread & /*thread*/) {}
  virtual void enter(const Call & /*call*/) {}
  virtual void leave(const Call & /*call*/) {}
  // A call that was left as Suspended will not be entered again. This is its last stretch, of no
  // length.
  virtual void abandon(const Call & /*call*/) {}
  virtual void note(const Note & /*note*/) {}
  // Events are missing here, where a call would have this depth.
  virtual void gap(std::uint64_t /*ns*/, std::uint32_t /*depth*/) {}
  virtual void endThread(const Thread & /*thread*/) {}
};

// Some of a trace's functions, and some of its exceptions' events. Use it while the trace lives.
class FunctionSet {
public:
  // Indexed by Function::index. The events are those in these functions.
  explicit FunctionSet(std::vector<bool> members) : members_(std::move(members)) {}

  bool has(const Function &function) const { return members_[function.index]; }
  // For an event in a function that the trace lacks, give Trace::functions()[0].
  bool has(const Function &function, const NoteFields &exception) const;

  // A line for each term of its pointcut that has matched nothing. Ask after walking, since that is
  // when exceptions are met.
  std::vector<std::string> unmatchedTerms() const;

  // The number of functions that it knows of, members or not.
  std::size_t range() const { return members_.size(); }

private:
  friend class Trace;
  struct Source;
  std::vector<bool> members_;
  std::shared_ptr<Source> source_;
};

// Which calls and notes to visit. The time of a call that is left out counts as its caller's own.
struct Selection {
  static constexpr std::uint64_t Unlimited = std::numeric_limits<std::uint64_t>::max();

  std::optional<FunctionSet> only;    // these, and what they call
  std::optional<FunctionSet> drop;    // not these, nor what they call
  std::optional<FunctionSet> hide;    // not these, but still what they call
  std::optional<FunctionSet> pathsTo; // these, and the calls that lead to them
  std::uint64_t levels = Unlimited;   // of selected calls
  std::uint64_t minNs = 0;
  // Calls are cut to this range, which includes both its ends.
  std::uint64_t fromNs = 0;
  std::uint64_t toNs = Unlimited;
  // Lets the range start later on each thread, as long as this many of its calls remain.
  std::uint64_t lastCalls = Unlimited;
  std::vector<std::uint32_t> tids; // empty for all

  bool includes(const Thread &thread) const;
};

// It is told of each further part of the work that is done, as a share of the whole.
using Progress = std::function<void(double)>;

struct TraceData;

// The files of any number of processes, on one time line. Opening reads only what describes them.
// A file that is still being written is seen as it was when it was opened. Use a Trace from one
// thread at a time.
class Trace {
public:
  // Each path is a file or a directory of them. No paths mean the newest run in the current
  // directory.
  explicit Trace(const std::vector<std::string> &paths);
  Trace(Trace &&other) noexcept;
  Trace &operator=(Trace &&other) noexcept;
  ~Trace();

  const std::vector<Process> &processes() const; // in the order in which they began
  const std::vector<Thread> &threads() const;    // by process
  // The first is "(unknown)".
  const std::vector<Function> &functions() const;
  // The paths of snapshots that were not opened, because another file of their process was.
  const std::vector<std::string> &snapshotsLeftOut() const;
  bool hasSeveralHosts() const;
  const std::vector<Drop> &drops() const; // in order of time

  // What a pointcut selects.
  FunctionSet match(std::string_view pointcut) const;

  // Visits one thread after another. Returns whether any call was selected.
  bool walk(const Selection &selection, Visitor &visitor, const Progress &progress = {}) const;

  // What is lost or damaged, a line each. Walking may find more.
  const std::vector<std::string> &problems() const;

private:
  friend class ThreadCursor;
  std::unique_ptr<TraceData> data_;
};

// Walks one thread a little at a time, so that several can be followed side by side. The arguments
// must outlive it. The whole, for `progress`, is all of every thread.
class ThreadCursor {
public:
  ThreadCursor(const Trace &trace, const Thread &thread, const Selection &selection,
               Visitor &visitor, Progress progress = {});
  ~ThreadCursor();

  // Reads on by a bounded number of events. False once the thread is over.
  bool advance();

private:
  struct State;
  std::unique_ptr<State> state_;
};

// Turns recorded values into valid UTF-8 with no control characters. A text is empty if nothing was
// recorded, and valid until the next is asked for. Use it with traces that outlive it.
class Values {
public:
  enum Style : std::uint8_t {
    Text,       // name="pear", count=2
    Comparable, // the same, with every address as 0x?
    Json,       // {"name": "pear", "count": 2}
  };

  explicit Values(Style style);
  ~Values();

  std::string_view arguments(const Call &call) {
    return call.details ? arguments(call.signature(), call.entryData()) : std::string_view();
  }
  std::string_view result(const Call &call) {
    return call.details && call.exit == Exit::Return ? result(call.signature(), call.exitData())
                                                     : std::string_view();
  }

  // For data that was kept. `signature` is what Call::signature() gave.
  std::string_view arguments(const char *signature, std::string_view entryData);
  std::string_view result(const char *signature, std::string_view exitData);

private:
  struct State;
  std::unique_ptr<State> state_;
};

// Whether the file starts as a trace does.
bool isTraceFile(const std::string &path);

} // namespace weft::reader

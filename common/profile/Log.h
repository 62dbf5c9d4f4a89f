// A profile as a process collects it: a header and then records, which stay where they are while
// their numbers grow. Any copy of these bytes is a whole profile up to that moment.
//
// For `weft profile` the log is memory that the two processes share. So it can be read while the
// program runs, and after the program has died. `weft profile` listens on an abstract Unix socket,
// and sends each process that connects the descriptor of an empty log.
#pragma once

#include <cstdint>
#include <string_view>

namespace weft::profile {

// The number that the aspect's `collector=` gives follows, in hexadecimal.
inline constexpr std::string_view CollectorPrefix = "weft-profile-";

// Raised whenever anything in this file changes meaning.
constexpr std::uint32_t LogVersion = 1;

struct LogHeader {
  static constexpr std::uint32_t Stop = UINT32_MAX;
  enum Flag : std::uint32_t { RanOutOfMemory = 1, WasAbandoned = 2 };

  std::uint32_t version;
  // `weft profile` keeps changing it, and sets it to Stop at the end. The process stops by itself if
  // it stays the same.
  std::uint32_t heartbeat;
  // Of the header and the whole records. It is stored with release after each record is written.
  std::uint32_t bytes;
  std::uint32_t flags;
  std::uint64_t samples;
  std::uint64_t sampledNs;  // what they stand for, also outside `under=`
  std::uint64_t stubNs;     // in the stubs of gates
  std::uint64_t cutStackNs; // with outer calls missing
  std::uint64_t processNs;  // by the process's CPU clock, a moment ago
};

enum class Kind : std::uint32_t { Padding, Process, File, Function, Counts, Node };

// Starts each record. Any texts follow the record's struct, each with a zero byte.
struct alignas(8) Record {
  Kind kind;
  std::uint32_t bytes; // with the texts, and a multiple of 8
};

// Texts: the program's path and the pointcut.
struct ProcessRecord : Record {
  static constexpr Kind OwnKind = Kind::Process;
  std::uint32_t id;
};

// They are numbered from 1. Text: the path.
struct FileRecord : Record {
  static constexpr Kind OwnKind = Kind::File;
  std::uint64_t build; // see BuildHash.h
  std::uint32_t isProgram;
};

// A woven function that was counted or sampled. Texts: its symbol, name, parameters and file.
struct FunctionRecord : Record {
  static constexpr Kind OwnKind = Kind::Function;
  std::uint32_t id;
  std::uint32_t flags; // of FunctionFacts
  std::uint32_t isSelected;
};

// One thread's calls. The number of counters follows, and then a counter for each function id, all
// of 64 bits.
struct CountsRecord : Record {
  static constexpr Kind OwnKind = Kind::Counts;
};

// A place in a tree of sampled stacks. They are numbered from 1, and a caller comes first.
struct NodeRecord : Record {
  static constexpr Kind OwnKind = Kind::Node;
  std::uint32_t caller, file, function; // each is zero if there is none
  std::uint32_t samples;                // that end here
  std::uint64_t address;                // at link time
  std::uint64_t selfNs;
};

} // namespace weft::profile

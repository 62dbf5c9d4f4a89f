// The layout of a trace file. docs/trace-format.md explains it. All numbers are little-endian.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

namespace weft::format {

static_assert(std::endian::native == std::endian::little);

inline constexpr char Magic[8] = {'W', 'E', 'F', 'T', 'R', 'A', 'C', 'E'};
constexpr std::uint32_t Version = 2;

enum class FileState : std::uint32_t {
  // Still being written, or the writer died. The latest events are in raw buffers.
  Recording,
  Finished,
};

// The writer updates this in place, so that it can report a loss when the file cannot grow.
struct FileHeader {
  char magic[8];
  std::uint32_t version;
  FileState state;
  std::uint64_t finishedSize; // of the whole file, once Finished
  std::uint64_t lostEvents;
  std::uint32_t lossReason; // why recording stopped: an errno or a LossReason, or 0
  std::uint32_t isRing;     // 1 if only each thread's latest events are kept
};
static_assert(sizeof(FileHeader) == 40);

// Beyond every errno.
enum LossReason : int { ReachedMaxSize = 4096, ReachedReserve, TraceWasDeleted };
// Null for an errno.
const char *lossText(int reason);

// Blocks follow the header with no gaps. A reader skips types that it does not know.
enum class BlockType : std::uint32_t {
  Process = 1,    // a ProcessHeader and its texts
  Clock = 2,      // a ClockSample
  Functions = 3,  // one zstd frame
  Chunk = 4,      // a ChunkHeader, then one zstd frame for each column that is not empty
  Buffers = 5,    // padding, then as many raw buffers as fit; version 1 only
  End = 6,        // a ProcessEnd
  BufferFile = 7, // the BufferFileHeader's token, then the name of that file and a zero byte
  HookCost = 8,   // a HookCost
  Drops = 9,      // DropRecords
};

// After damage, a reader finds the next block by this marker and the header's checksum.
constexpr std::uint32_t BlockMarker = 0x4b4c42f7;
// No payload is larger, and nothing in one decompresses to more.
constexpr std::uint32_t MaxBlockBytes = 64U << 20;

struct BlockHeader {
  std::uint32_t marker;
  BlockType type;
  std::uint32_t size;            // of the payload
  std::uint32_t payloadChecksum; // 0 for Buffers, which change
  std::uint32_t headerChecksum;  // of the fields above
};
static_assert(sizeof(BlockHeader) == 20);

// The low 32 bits of XXH3.
std::uint32_t checksum(std::span<const std::uint8_t> bytes);

template <class T> std::span<const std::uint8_t> bytesOf(const T &value) {
  return {reinterpret_cast<const std::uint8_t *>(&value), sizeof value};
}

inline std::uint32_t headerChecksum(const BlockHeader &header) {
  return checksum(bytesOf(header).first(offsetof(BlockHeader, headerChecksum)));
}

// A raw buffer has room for only these bits of a reading, so readers ignore the rest everywhere.
constexpr std::uint64_t TickMask = ~std::uint64_t{0} >> 4;

// Events are stamped in ticks. Two or more of these turn ticks into time.
struct ClockSample {
  std::uint64_t ticks;
  std::uint64_t monotonicNs;
};

enum class ClockKind : std::uint32_t { Monotonic, CycleCounter };

// Texts follow, each ending in a zero byte: the host, the program's path, the trace options, and
// then the program's arguments, from its own name on, if they were asked for.
struct ProcessHeader {
  std::uint64_t run; // the same in all processes of one run
  ClockSample start;
  std::uint64_t startUnixNs;
  std::uint32_t pid;
  std::uint32_t parentPid;
  ClockKind clock;
  std::uint32_t snapshot; // from 1 in a snapshot of the process's rings, else 0
};
static_assert(sizeof(ProcessHeader) == 48);

enum class Ending : std::uint32_t {
  Unknown, // it went without a word, and the kernel did not say how
  Exit,
  QuickExit, // _exit and its kin, which run no exit handlers
  Exec,
  Signal,
};

struct ProcessEnd {
  Ending ending;
  std::uint32_t signal;
};

// What recording adds to the program's time, as the process measured it when its trace began.
struct HookCost {
  float callNs;    // for a call's two events, without reading the clock
  float readingNs; // for each reading
};

// When `overhead=` kept one function from being recorded.
struct DropRecord {
  struct Period {
    std::uint64_t fromTick; // zero if the period is unused
    std::uint64_t toTick;   // zero if it lasts
  };

  std::uint32_t function;
  std::uint32_t reserved;
  std::uint64_t afterCalls; // that were recorded before the first period, at least
  // In order. To make room for another, the first two are joined.
  Period periods[3];
};
static_assert(sizeof(DropRecord) == 64);

// A Functions block decompresses to: the binary's path and a zero byte; 1 if it is the program,
// else 0; then for each function its id, flags and line as varints, and its FunctionTexts, each
// ending in a zero byte. Ids start at 1.
constexpr std::uint32_t MaxFunctionId = (1U << 26) - 1;

// A chunk holds consecutive events of one thread. Everything in a column is a varint, but for the
// bytes in Data. A place is a stack position times 4, plus PlaceFlag bits.
enum Column : std::uint8_t {
  // The innermost calls that are open before the first event, outermost first: each a function,
  // and how many ticks before firstTick it began. It has all that the chunk's events can close.
  OpenCalls,
  // An Op, or FirstEnterOp + id for the entry to a function.
  Ops,
  // For every op but Attach: 0 if the clock was not read, else 1 + the ticks since the last
  // reading, or since firstTick.
  Times,
  // The operands of Suspend and Resume.
  Operands,
  // For each Attach, a length and that many bytes.
  Data,
  // The places of the innermost calls that are open after the last event, outermost first. It has
  // all that began or resumed in this chunk. Only reading raw buffers needs them.
  Places,
  ColumnCount
};

enum class Op : std::uint8_t {
  // The innermost call ends...
  Return, // by returning,
  Throw,  // by an exception,
  Jump,   // or by longjmp, pthread_exit or cancellation.
  // The innermost call's fiber is switched out. Operand: its place.
  Suspend,
  // A call becomes the innermost again. Operands: its function and place. Unless a call was
  // suspended at that position, it began before this trace did, and does not count as a call.
  Resume,
  // Something happened that is not a call. The attached data says what.
  Note,
  // The next entry of Data belongs to the next op.
  Attach,
};
constexpr std::uint32_t FirstEnterOp = 16;

enum PlaceFlag : std::uint8_t {
  StackBase = 1, // the outermost call on a stack other than its caller's
  FiberBase = 2, // and that stack is known to be a fiber's
};

enum ChunkFlag : std::uint32_t {
  // The thread was over after this chunk, so calls still open were left by ending the thread.
  ThreadEnded = 1,
  // After this chunk the thread was switched away from its innermost call's stack.
  SwitchedAway = 2,
};

struct ThreadIdentity {
  std::uint32_t number; // from 1, never reused in a file
  std::uint32_t tid;
  char name[16];
};

struct ChunkHeader {
  ThreadIdentity thread;
  std::uint32_t sequence; // among the thread's chunks, from 0
  std::uint32_t
      nextBuffer; // raw buffers of the thread from this sequence on are not in a chunk yet
  std::uint64_t firstTick;
  std::uint64_t lastTick;
  std::uint32_t calls; // entries
  std::uint32_t depth; // open calls before the first event
  std::uint32_t flags;
  std::uint32_t readings; // of the clock; 0 in version 1
  std::uint32_t rawSize[ColumnCount];
  std::uint32_t storedSize[ColumnCount];
};
static_assert(sizeof(ChunkHeader) == 112);

} // namespace weft::format

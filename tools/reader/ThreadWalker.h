// Plays one thread's chunks onto a CallStack, across gaps and within a time range.
#pragma once

#include "tools/reader/Inlined.h"
#include "tools/reader/TraceData.h"

namespace weft::reader {

// What a selection needs of one thread.
struct ThreadPlan {
  ThreadPlan(const TraceData &trace, const Thread &thread, const Selection &selection);

  const Thread *thread;
  const ThreadSource *source;
  std::uint64_t fromNs;
  std::vector<const ChunkEntry *> chunks;
};

class ThreadWalker {
public:
  ThreadWalker(TraceData &trace, const ThreadPlan &plan, const Selection &selection,
               Visitor &visitor);

  // Takes the plan's chunks in order: null for one that is damaged, or else one that stays valid
  // until it has been played.
  void begin(const ChunkEntry &entry, const DecodedChunk *chunk);
  // Returns whether any of the chunk is left.
  bool play(std::size_t maxEvents);
  // Returns whether anything was visited.
  bool finish();

private:
  void joinOpenCalls(const DecodedChunk &chunk);
  void openWindow();
  void openWindowAt(const DecodedChunk &chunk);
  const Event *playPlain(const Event *next, const Event *end);
  const Event *playFiltered(const Event *next, const Event *end);
  void enterHeld();
  void playEvent(const Event &event);
  void reachEvent(const Event *event);
  bool reach(std::uint64_t ns);
  CallStack::Callee calleeOf(std::uint32_t reference) const;

  TraceData &trace_;
  const ThreadPlan &plan_;
  const std::uint64_t toNs_, minNs_;
  const Function *const functions_;
  Visitor &visitor_;
  EventPlayer *const player_; // the visitor, if it is one
  CallStack stack_;

  const DecodedChunk *chunk_ = nullptr;
  const Event *next_ = nullptr;
  std::uint64_t eventsToChunkEnd_ = 0; // in all the chunks that were begun
  const std::uint64_t *nextPlace_ = nullptr;
  const std::string_view *nextAttachment_ = nullptr;

  struct HeldEntry {
    const Event *event;
    const std::string_view *data;
  };
  std::vector<HeldEntry> held_;

  std::optional<std::uint32_t> lastSequence_;
  std::uint64_t nowNs_ = 0;
  // Open calls outside those on the stack, which no chunk that was read has listed.
  std::uint64_t unlistedDepth_ = 0;
  bool skippedChunks_ = false;
  bool pastRange_ = false;
};

} // namespace weft::reader

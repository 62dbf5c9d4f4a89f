// What the two time-line formats share: how calls and notes become slices, instants and counters.
#pragma once

#include "tools/trace-dump/NoteText.h"

#include <weft/reader.hpp>

#include <map>
#include <span>
#include <unordered_set>

namespace weft::dump {

class Timeline : public reader::Visitor {
public:
  void beginThread(const reader::Thread &thread) final;
  void enter(const reader::Call &call) final;
  void leave(const reader::Call &call) final;
  void note(const reader::Note &note) final;
  void gap(std::uint64_t ns, std::uint32_t depth) final;
  void endThread(const reader::Thread &thread) final;

  bool isEmpty() const { return lastTrack_ == 0; }

protected:
  struct Detail {
    std::string_view name, json;
  };
  using Details = std::span<const Detail>;

  // A row on the screen. Each process, thread, counter and kind of span has one.
  struct Track {
    std::uint64_t id; // from 1
    std::string name; // printable
  };

  // Each track is added before it is used. The pid and tid are unique in the export. A counter or a
  // span belongs to the latest process.
  virtual void addProcess(const Track &track, std::uint32_t pid) = 0;
  virtual void addThread(const Track &track, std::uint32_t pid, std::uint32_t tid) = 0;
  virtual void addCounter(const Track & /*track*/) {}
  virtual void addSpans(const Track & /*track*/) {}

  // The calls and instants that follow are on this thread's track.
  virtual void selectThread(const Track &track, std::uint32_t pid, std::uint32_t tid) = 0;
  virtual void beginCall(std::uint64_t ns, const reader::Function &function, Details details) = 0;
  virtual void endCall(std::uint64_t ns, const reader::Function &function, Details details) = 0;
  virtual void instant(std::uint64_t ns, const std::string &name, Details details) = 0;
  virtual void count(std::uint64_t ns, const Track &track, double value) = 0;
  virtual void span(std::uint64_t ns, const Track &track, bool begins) = 0;

private:
  // Perfetto drops the slices of a track that are deeper than it can count, and then ends the wrong
  // ones. So deeper calls go on in further lanes, each shown as a thread.
  static constexpr std::uint32_t LevelsInLane = 250;

  struct Lane {
    Track track;
    std::uint32_t tid;
  };
  struct Spans {
    Track track;
    std::uint64_t open = 0;
  };

  std::uint32_t claimId(std::uint32_t wanted);
  void beginProcess(const reader::Process &process);
  void addLane();
  void selectLaneOf(std::uint32_t depth) {
    if (depth / LevelsInLane != lane_) [[unlikely]]
      selectLane(depth / LevelsInLane);
  }
  void selectLane(std::uint32_t lane);
  void noteCounter(std::uint64_t ns, const NoteFields &note);
  void noteSpan(std::uint64_t ns, const NoteFields &note);
  void noteException(std::uint64_t ns, const NoteFields &note);

  static constexpr std::uint32_t NoLane = UINT32_MAX;
  static constexpr std::uint32_t LinuxIdLimit = 1 << 22;

  reader::Values values_{reader::Values::Json};
  NoteText notes_{ValueStyle::Json};
  const reader::Thread *thread_ = nullptr;
  const reader::Process *process_ = nullptr;
  std::vector<Lane> lanes_;
  std::map<std::string, Track, std::less<>> counters_; // of the process
  std::map<std::string, Spans, std::less<>> spans_;    // of the thread
  std::unordered_set<std::uint32_t> claimedIds_;
  std::uint64_t lastTrack_ = 0, lastNs_ = 0;
  std::uint32_t lane_ = NoLane, pid_ = 0, lastSpareId_ = LinuxIdLimit;
  bool hasMainThread_ = false;
};

} // namespace weft::dump

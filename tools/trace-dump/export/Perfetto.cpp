// Perfetto's protobuf trace: a sequence of packets with a track event in each. Field numbers are
// those of the files in protos/perfetto/trace.
#include "common/support/Varint.h"
#include "tools/trace-dump/Names.h"
#include "tools/trace-dump/export/Formats.h"
#include "tools/trace-dump/export/Timeline.h"

#include <array>

#include <protozero/pbf_writer.hpp>

namespace weft::dump {
namespace {

using Message = protozero::pbf_writer;

namespace trace {
constexpr unsigned Packet = 1;
}
namespace packet {
constexpr unsigned Timestamp = 8, SequenceId = 10, TrackEvent = 11, InternedData = 12,
                   SequenceFlags = 13, TrackDescriptor = 60;
constexpr unsigned OurSequence = 2, StateCleared = 1;
} // namespace packet
namespace event {
constexpr unsigned Annotation = 4, Type = 9, NameId = 10, TrackId = 11, Name = 23, Value = 44;
constexpr unsigned Begin = 1, End = 2, Instant = 3, Counter = 4;
} // namespace event
namespace annotation {
constexpr unsigned Json = 9, Name = 10;
}
namespace interned {
constexpr unsigned EventName = 2, Id = 1, Name = 2;
}
namespace descriptor {
constexpr unsigned Id = 1, Name = 2, Process = 3, Thread = 4, ParentId = 5, Counter = 8;
constexpr unsigned Pid = 1, Tid = 2, ThreadName = 5, ProcessName = 6; // in a Process or Thread
} // namespace descriptor

class Perfetto : public Timeline {
public:
  Perfetto(const reader::Trace &trace, cli::Output &out)
      : out_(out), names_(distinctTerminalNames(trace, /*full=*/true)),
        nameIds_(trace.functions().size()) {
    writePacket(
        [](Message &packet) { packet.add_uint32(packet::SequenceFlags, packet::StateCleared); });
  }

private:
  void addProcess(const Track &track, std::uint32_t pid) override {
    process_ = track.id;
    writeTrack(track, [&](Message &described) {
      Message process(described, descriptor::Process);
      process.add_uint32(descriptor::Pid, pid);
      process.add_string(descriptor::ProcessName, track.name);
    });
  }

  void addThread(const Track &track, std::uint32_t pid, std::uint32_t tid) override {
    writeTrack(track, [&](Message &described) {
      Message thread(described, descriptor::Thread);
      thread.add_uint32(descriptor::Pid, pid);
      thread.add_uint32(descriptor::Tid, tid);
      thread.add_string(descriptor::ThreadName, track.name);
    });
  }

  void addCounter(const Track &track) override {
    writeTrack(track, [&](Message &described) {
      described.add_uint64(descriptor::ParentId, process_);
      described.add_string(descriptor::Name, track.name);
      described.add_message(descriptor::Counter, std::string());
    });
  }

  void addSpans(const Track &track) override {
    writeTrack(track, [&](Message &described) {
      described.add_uint64(descriptor::ParentId, process_);
      described.add_string(descriptor::Name, track.name);
    });
  }

  void selectThread(const Track &track, std::uint32_t /*pid*/, std::uint32_t /*tid*/) override {
    thread_ = track.id;
  }

  void beginCall(std::uint64_t ns, const reader::Function &function, Details details) override {
    std::uint32_t &nameId = nameIds_[function.index];
    if (nameId == 0) [[unlikely]]
      nameId = intern(names_[function]);
    if (details.empty()) [[likely]]
      return writePlainEvent(ns, event::Begin, nameId);
    writeEvent(ns, event::Begin, thread_, [&](Message &begin) {
      begin.add_uint32(event::NameId, nameId);
      annotate(begin, details);
    });
  }

  void endCall(std::uint64_t ns, const reader::Function & /*function*/, Details details) override {
    if (details.empty()) [[likely]]
      return writePlainEvent(ns, event::End, 0);
    writeEvent(ns, event::End, thread_, [&](Message &end) { annotate(end, details); });
  }

  void instant(std::uint64_t ns, const std::string &name, Details details) override {
    writeEvent(ns, event::Instant, thread_, [&](Message &moment) {
      moment.add_string(event::Name, name);
      annotate(moment, details);
    });
  }

  void count(std::uint64_t ns, const Track &track, double value) override {
    writeEvent(ns, event::Counter, track.id,
               [&](Message &counter) { counter.add_double(event::Value, value); });
  }

  void span(std::uint64_t ns, const Track &track, bool begins) override {
    writeEvent(ns, begins ? event::Begin : event::End, track.id,
               [&](Message &edge) { edge.add_string(event::Name, track.name); });
  }

  std::uint32_t intern(const std::string &name) {
    writePacket([&](Message &packet) {
      Message data(packet, packet::InternedData);
      Message entry(data, interned::EventName);
      entry.add_uint32(interned::Id, ++lastNameId_);
      entry.add_string(interned::Name, name);
    });
    return lastNameId_;
  }

  static void annotate(Message &annotated, Details details) {
    for (const Detail &detail : details) {
      Message message(annotated, event::Annotation);
      message.add_string(annotation::Name, detail.name.data(), detail.name.size());
      message.add_string(annotation::Json, detail.json.data(), detail.json.size());
    }
  }

  template <class Fill> void writePacket(const Fill &fill) {
    bytes_.clear();
    Message whole(bytes_);
    {
      Message packet(whole, trace::Packet);
      packet.add_uint32(packet::SequenceId, packet::OurSequence);
      fill(packet);
    }
    out_ << bytes_;
  }

  template <class Fill> void writeTrack(const Track &track, const Fill &fill) {
    writePacket([&](Message &packet) {
      Message described(packet, packet::TrackDescriptor);
      described.add_uint64(descriptor::Id, track.id);
      fill(described);
    });
  }

  template <class Fill>
  void writeEvent(std::uint64_t ns, unsigned type, std::uint64_t track, const Fill &fill) {
    writePacket([&](Message &packet) {
      packet.add_uint64(packet::Timestamp, ns);
      Message message(packet, packet::TrackEvent);
      message.add_uint32(event::Type, type);
      message.add_uint64(event::TrackId, track);
      fill(message);
    });
  }

  // As writeEvent, for nearly every event of a trace. Its tags and lengths all fit in one byte, so
  // nothing has to be moved once the lengths are known.
  void writePlainEvent(std::uint64_t ns, unsigned type, std::uint32_t nameId) {
    std::array<std::uint8_t, 64> bytes;
    std::uint8_t *next = bytes.data();
    const auto number = [&](unsigned field, std::uint64_t value) {
      *next++ = field << 3;
      next = writeVarint(next, value);
    };
    const auto open = [&](unsigned field) {
      *next++ = field << 3 | static_cast<unsigned>(protozero::pbf_wire_type::length_delimited);
      return next++;
    };
    std::uint8_t *const packetLength = open(trace::Packet);
    number(packet::SequenceId, packet::OurSequence);
    number(packet::Timestamp, ns);
    std::uint8_t *const eventLength = open(packet::TrackEvent);
    number(event::Type, type);
    number(event::TrackId, thread_);
    if (nameId != 0)
      number(event::NameId, nameId);
    *packetLength = next - packetLength - 1;
    *eventLength = next - eventLength - 1;
    out_ << std::string_view(reinterpret_cast<const char *>(bytes.data()), next - bytes.data());
  }

  cli::Output &out_;
  NameCache names_;
  std::vector<std::uint32_t> nameIds_; // from 1, once the name has been written
  std::string bytes_;
  std::uint64_t process_ = 0, thread_ = 0;
  std::uint32_t lastNameId_ = 0;
};

} // namespace

void exportPerfetto(Query &query, cli::Output &out) {
  Perfetto perfetto(query.trace(), out);
  query.walk(perfetto, &out);
  query.setSelectedAny(!perfetto.isEmpty());
}

} // namespace weft::dump

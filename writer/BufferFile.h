// The writer's side of one process's buffers. An int result is zero, an errno or a LossReason.
#pragma once

#include "common/format/BlockBuilder.h"
#include "writer/Protocol.h"
#include "writer/TraceFile.h"

namespace weft::writer {

class BufferFile {
public:
  explicit BufferFile(Disk &disk) : disk_(disk) {}
  BufferFile(const BufferFile &) = delete;
  BufferFile &operator=(const BufferFile &) = delete;
  ~BufferFile();

  void chooseName(const Settings &settings, const TraceFile &trace);
  // Makes the file beside the trace, with a Channel and a first few buffers.
  int create(const TraceFile &trace);
  std::string_view name() const { return path_.name(); }
  std::uint64_t token() const { return token_; }

  // What the process maps. It has the lock that tells that the process lives.
  platform::Descriptor openForProcess() const;
  // Returns when the process has ended or called exec. False if there is no way to tell.
  bool awaitUnmapped() const;

  Channel &channel() const { return *channel_; }
  std::span<format::RawBuffer *const> buffers() const { return buffers_.span(); }
  void growToWanted();
  // One that the process will leave alone, or null.
  format::RawBuffer *addPlaceForChunks();
  // Adds a block for each buffer of DropRecords.
  void addDrops(format::BlockBuilder &blocks) const;
  // Hands a buffer back to the process, which hears of it at announceSupply().
  void release(format::RawBuffer &buffer) const;
  void announceSupply() const;

  void remove();

private:
  int addPlaces(std::size_t count);
  int addBuffers(std::size_t count, format::BufferContent content = format::BufferContent::Events);

  Disk &disk_;
  Path path_;
  std::uint64_t token_ = 0;
  platform::Descriptor descriptor_;
  bool isInMemory_ = false;
  Channel *channel_ = nullptr;
  std::size_t places_ = 0;
  Array<format::RawBuffer *> buffers_;
};

} // namespace weft::writer

// The memory of a profile's log (common/profile/Log.h). It grows by chunks, so no record moves.
// Its user serialises all of this, in a RuntimeScope.
#pragma once

#include "common/profile/Log.h"
#include "common/support/Array.h"

#include <atomic>

namespace weft {

class LogWriter {
public:
  bool openPrivate();
  // Asks the `weft profile` with this number for the memory. Returns zero, or the error number.
  int openShared(std::uint64_t collector);
  // The memory stays mapped and reads as zero, for threads that are in the middle of counting.
  void close();

  bool isOpen() const { return chunkCount_ != 0; }
  profile::LogHeader &header() const {
    return *reinterpret_cast<profile::LogHeader *>(chunks_[0].data());
  }

  // Adds a copy of the record, then the texts, and then `zeros` bytes. Null if there is no room.
  template <class T>
  T *append(T record, std::initializer_list<std::string_view> texts = {}, std::size_t zeros = 0) {
    record.kind = T::OwnKind;
    return static_cast<T *>(appendRecord(record, sizeof record, texts, zeros));
  }

  void copyTo(Array<std::uint8_t> &bytes) const;

private:
  profile::Record *appendRecord(profile::Record &record, std::size_t size,
                                std::initializer_list<std::string_view> texts, std::size_t zeros);
  bool open();
  bool addChunk(std::size_t least);
  void publish(std::size_t size);

  // Each is at least as large as all before it.
  std::span<std::uint8_t> chunks_[20];
  std::size_t chunkCount_ = 0;
  std::span<std::uint8_t> room_; // the end of the last chunk
  std::size_t mappedBytes_ = 0, maxBytes_ = 0;
  // In a shared log, the page after the last chunk. The next chunk is grown from it.
  std::uint8_t *nextPage_ = nullptr;
};

} // namespace weft

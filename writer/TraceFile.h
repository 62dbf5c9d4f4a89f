// One trace or snapshot as it is written. Any thread may use it. An int result is zero, an errno or
// a LossReason.
#pragma once

#include "writer/Disk.h"
#include "writer/Path.h"

namespace weft::writer {

class TraceFile {
public:
  using Bytes = std::span<const std::uint8_t>;

  explicit TraceFile(Disk &disk) : disk_(disk) {}

  // Creates STEM.weft, or else STEM.2.weft and so on.
  int create(const Path &stem, bool isRing);
  const Path &path() const { return path_; }
  int descriptor() const { return descriptor_.get(); }

  // These add all the blocks or none. Lasting ones describe the process and its functions, and are
  // written again if someone truncates the file.
  int appendLasting(Bytes blocks);
  int append(Bytes blocks, std::uint64_t calls = 0);
  // From now on blocks take the room of the buffers that they replace, so no limit refuses them.
  void beginFinishing() { isFinishing_ = true; }
  int finish(std::uint64_t lostEvents, int lossReason);

  // Whether it has been deleted.
  int check() const;
  KeptFile asKept() const;

private:
  int write(Bytes blocks);
  int restartIfTruncated();

  Disk &disk_;
  Path path_;
  platform::Descriptor descriptor_;
  format::FileHeader header_{};
  bool isFinishing_ = false;

  Mutex mutex_;
  std::uint64_t size_ = 0;
  std::uint64_t calls_ = 0;
  Array<std::uint8_t> lasting_;
};

} // namespace weft::writer

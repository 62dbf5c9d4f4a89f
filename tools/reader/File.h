// Reads a file that may shrink, grow or be replaced at any moment, which rules out mapping it.
#pragma once

#include <weft/reader.hpp>

#include <cstdint>
#include <span>
#include <string>

namespace weft::reader {

// The fault is not the file's, so it must not be skipped as if it were damaged.
class OutOfDescriptors : public Error {
public:
  using Error::Error;
};

class File {
public:
  // Throws Error.
  explicit File(std::string path);
  File(const File &) = delete;
  File &operator=(const File &) = delete;
  ~File() { release(); }

  const std::string &path() const { return path_; }
  std::uint64_t size() const;

  // Returns how many bytes there were. Any thread may call it. Throws OutOfDescriptors.
  std::size_t read(std::uint64_t offset, std::span<std::uint8_t> bytes) const;

  template <class T> bool readObject(std::uint64_t offset, T &object) const {
    return read(offset, {reinterpret_cast<std::uint8_t *>(&object), sizeof object}) ==
           sizeof object;
  }

  // By a writer or a traced process; see common/format/BufferFile.h.
  bool isLocked() const;

  // Gives up the descriptor, since a run can have more files than a process may keep open. Each
  // read then opens the path again.
  void release();
  // Whether half of the process's descriptors were in use when this one was opened.
  bool holdsScarceDescriptor() const;

private:
  std::string path_;
  int descriptor_;
};

} // namespace weft::reader

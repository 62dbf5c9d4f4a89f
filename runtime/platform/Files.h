// Files. An int result is a descriptor or zero, or else minus the error number.
#pragma once

#include "common/support/Array.h"
#include "runtime/platform/CLibrary.h"

#include <cerrno>
#include <cstdint>
#include <string_view>

namespace weft::platform {

constexpr std::size_t MaxPathBytes = 4096;
constexpr int StandardError = 2;

struct FileIdentity {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;

  bool operator==(const FileIdentity &) const = default;
};

// Zero if there is no such file.
FileIdentity identityOf(int descriptor);
FileIdentity identityOf(int directory, const char *name);

struct FileStatus {
  std::uint64_t size;
  bool isDeleted;
};
FileStatus statusOf(int descriptor);

// All zero if it cannot be told.
struct FileSystem {
  std::uint32_t type; // as <linux/magic.h> has it
  std::uint64_t bytes;
  std::uint64_t freeBytes;
};
FileSystem fileSystemOf(int descriptor);

// Appends all that is left to read. False if that fails, or is more than `limit`.
bool readAll(int descriptor, std::size_t limit, Array<char> &contents);
bool readFile(const char *path, Array<char> &contents);
// Appends the path that leads there from the root, and a zero byte. A relative one starts at
// `base`, or else at the current directory.
bool appendAbsolutePath(const char *path, Array<char> &out, const char *base = nullptr);

// Makes the directory and its parents, if they do not exist.
int openDirectory(const char *path);
// Fails if the name is taken. Only its owner may read the file.
int createFile(int directory, const char *name);
void closeFile(int descriptor);
// Gives the calling thread a descriptor table of its own, with nothing in it but `kept`.
void leaveSharedDescriptors(int kept = -1);

// Owns a descriptor, or holds minus the error number.
class Descriptor {
public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor &&other) noexcept : number_(other.release()) {}
  Descriptor &operator=(Descriptor &&other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0)
      closeFile(number_);
  }

  int get() const { return number_; }
  // Zero, or the error number.
  int failure() const { return number_ < 0 ? -number_ : 0; }
  int release() { return std::exchange(number_, -EBADF); }

private:
  int number_ = -EBADF;
};

int writeAt(int descriptor, std::span<const std::uint8_t> bytes, std::uint64_t offset);
int readAt(int descriptor, std::span<std::uint8_t> bytes, std::uint64_t offset);
int truncateFile(int descriptor, std::uint64_t size);
int removeFile(int directory, const char *name);

// A closed pipe raises no signal.
int writeText(int descriptor, std::string_view text);

} // namespace weft::platform

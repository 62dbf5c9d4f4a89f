// Files. An int result is a descriptor or zero, or else minus the error number.
#pragma once

#include "common/support/Array.h"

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
bool haveOneOwner(int descriptor, int other);
FileIdentity identityOf(int directory, const char *name);

const char *errorText(int errorNumber);

// Appends all that is left to read. False if that fails, or is more than `limit`.
bool readAll(int descriptor, std::size_t limit, Array<char> &contents);
bool readFile(const char *path, Array<char> &contents);
// Appends the path that leads there from the root, and a zero byte.
bool appendAbsolutePath(const char *path, Array<char> &out);

// Makes the directory and its parents, if they do not exist.
int openDirectory(const char *path);
// Fails if the name is taken. Only its owner may read the file.
int createFile(int directory, const char *name);
void closeFile(int descriptor);

int writeAt(int descriptor, std::span<const std::uint8_t> bytes, std::uint64_t offset);
int readAt(int descriptor, std::span<std::uint8_t> bytes, std::uint64_t offset);
int truncateFile(int descriptor, std::uint64_t size);
// Gives the file called `from` the name `to`, and removes the file that had it.
int replaceFile(int directory, const char *from, const char *to);
int removeFile(int directory, const char *name);

// A closed pipe raises no signal.
int writeText(int descriptor, std::string_view text);

} // namespace weft::platform

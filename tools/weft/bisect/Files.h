// The folder that a search works in, and plain file access that throws when it fails.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace weft::bisect {

namespace fs = std::filesystem;

// Returns a system call's result, or throws with errno if it is negative.
int checked(int result, const std::string &what);

struct Descriptor {
  explicit Descriptor(int number) : number(number) {}
  ~Descriptor();
  Descriptor(const Descriptor &) = delete;
  Descriptor &operator=(const Descriptor &) = delete;

  const int number;
};

// Empty if the file is missing.
std::string readFile(const fs::path &path);
void writeFile(const fs::path &path, std::string_view text);
void appendToFile(const fs::path &path, std::string_view text);
void emptyFolder(const fs::path &path);

// Relative to the current folder if it is inside it.
std::string shortPath(const fs::path &path);

// Prints a line of progress.
void say(std::string_view line);

// Holds a lock on the folder. It refuses one with other files in it, as a search deletes files.
class Workspace {
public:
  explicit Workspace(const fs::path &folder);

  // If the user's `command`, "build" or "test", has deleted the folder, makes it again and throws.
  void checkIntact(const char *command) const;

  const fs::path &folder() const { return folder_; }
  fs::path operator/(const fs::path &name) const { return folder_ / name; }

private:
  fs::path folder_;
  Descriptor lock_;
};

} // namespace weft::bisect

// Makes a build tool redo work by changing the times of files, and changes them back. No file of
// the user's is written or deleted.
#pragma once

#include "tools/weft/bisect/Files.h"

#include <map>
#include <vector>

namespace weft::bisect {

class Timestamps {
public:
  // Changes are noted in the workspace first. This undoes those of a search that was killed.
  explicit Timestamps(const Workspace &workspace);

  // Makes an output look older than any input.
  void backdate(const fs::path &output);
  // The same for every object file, library and program under a folder.
  void backdateBinariesIn(const fs::path &folder);
  // Makes an input look newer than any output.
  void touch(const fs::path &input);
  static bool isBackdated(const fs::path &output);

  // Gives back its time to each file that has not been written since.
  void undo();
  // Leaves the times as they are now.
  void keep();

  // Returns when a file written from now on will look newer than any written so far.
  void waitForNextTick() const;

private:
  struct Change {
    fs::file_time_type from, to;
  };

  void change(const fs::path &file, fs::file_time_type time);
  fs::file_time_type fileSystemNow() const;

  const Workspace &workspace_;
  fs::path notes_;
  std::map<fs::path, Change> changes_;
};

// The current folder, and each that the command names and that holds a Makefile or a build.ninja.
std::vector<fs::path> buildFoldersOf(const std::string &command);

} // namespace weft::bisect

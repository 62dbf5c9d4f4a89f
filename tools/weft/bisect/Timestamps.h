// Makes a build tool redo work by changing the times of files, and changes them back.
#pragma once

#include "tools/weft/bisect/Outputs.h"

#include <map>

namespace weft::bisect {

// What a build is to redo: outputs that must look older than any input, and inputs that must look
// newer than any output. The paths hold no symbolic links.
struct Staleness {
  Paths outputs, inputs;
};

class Timestamps {
public:
  // Changes are noted in the workspace first. This undoes those of a search that was killed.
  explicit Timestamps(const Workspace &workspace);

  void makeStale(const Staleness &staleness);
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

} // namespace weft::bisect

// Names the sampled addresses of a profile, from the files of the binaries.
#pragma once

#include "codemap/CodeMap.h"
#include "common/profile/Table.h"

#include <map>
#include <set>
#include <sys/types.h>

namespace weft {

class ProfileNames {
public:
  // A live process still has its program's file, even if another has taken its name.
  explicit ProfileNames(pid_t liveProcess = 0) : liveProcess_(liveProcess) {}

  profile::Namer namer();
  // Why some functions are missing.
  std::vector<const char *> problems();

private:
  std::unique_ptr<codemap::ElfFile> open(const profile::FileRecord &file, const std::string &path);
  void name(const profile::FileRecord &file, const char *path, std::uint64_t address,
            Array<FunctionFacts> &functions);

  pid_t liveProcess_;
  // By build and path. Null if the file cannot be read.
  std::map<std::pair<std::uint64_t, std::string>, std::unique_ptr<codemap::CodeMap>> maps_;
  std::set<std::string> problems_;
  std::vector<codemap::Frame> frames_;
};

} // namespace weft

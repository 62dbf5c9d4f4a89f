// What a link needs: the runtime for its platform, and the script that drops dead sites.
#pragma once

#include "tools/wrapper/Arguments.h"

namespace weft::wrapper {

struct LinkFlags {
  // Where the runtime is. Empty if it is the user's own.
  std::filesystem::path runtimeFolder;
  // The search path goes before the user's flags. After a path that CMake removes as it installs,
  // it would leave an empty entry, which means the current folder.
  Words first;
  Words last;
};

// Throws if woven code would have no runtime that suits it.
LinkFlags linkFlags(const std::filesystem::path &prefix, const std::filesystem::path &compiler,
                    const Mode &typed, bool weaves);

} // namespace weft::wrapper

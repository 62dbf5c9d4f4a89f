// Keeps copies of the object files that a search compiles. It often returns to the same selection
// for a file, above all to none of its functions and to all of them.
#pragma once

#include "tools/weft/bisect/Outputs.h"

#include <map>

namespace weft::bisect {

// A copy that fails, for want of room say, costs only a compilation.
class ObjectStore {
public:
  explicit ObjectStore(fs::path folder);

  void keep(const Paths &objects, const std::string &key);
  // Writes over the objects, as a compiler would. If this returns false they must be compiled.
  bool putBack(const Paths &objects, const std::string &key) const;
  // Deletes the copies, and keeps no more.
  void close();

private:
  fs::path folder_;
  bool isOpen_ = true;
  // By key and object.
  std::map<std::pair<std::string, fs::path>, fs::path> copies_;
};

} // namespace weft::bisect

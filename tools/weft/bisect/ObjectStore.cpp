#include "tools/weft/bisect/ObjectStore.h"

#include <algorithm>

namespace weft::bisect {
namespace {

bool copyOver(const fs::path &from, const fs::path &to) {
  std::error_code ignored;
  return fs::copy_file(from, to, fs::copy_options::overwrite_existing, ignored);
}

} // namespace

ObjectStore::ObjectStore(fs::path folder) : folder_(std::move(folder)) { emptyFolder(folder_); }

void ObjectStore::keep(const Paths &objects, const std::string &key) {
  for (const fs::path &object : objects) {
    if (!isOpen_ || copies_.contains({key, object}))
      continue;
    const fs::path copy = folder_ / std::to_string(copies_.size());
    // The build has more need of a disk that is nearly full.
    if (!copyOver(object, copy))
      return close();
    copies_[{key, object}] = copy;
  }
}

bool ObjectStore::putBack(const Paths &objects, const std::string &key) const {
  return std::ranges::all_of(objects, [&](const fs::path &object) {
    const auto copy = copies_.find({key, object});
    return copy != copies_.end() && copyOver(copy->second, object);
  });
}

void ObjectStore::close() {
  isOpen_ = false;
  copies_.clear();
  fs::remove_all(folder_);
}

} // namespace weft::bisect

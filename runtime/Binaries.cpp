#include "runtime/Binaries.h"

#include "common/trace/Format.h"
#include "runtime/platform/Process.h"
#include "runtime/support/Allocator.h"

namespace weft {
namespace {

struct Registry {
  Mutex mutex;
  Array<Binary> loaded;
  Array<Binary> finished; // the latest of each path
  Array<char> programPath;
  std::uint32_t idsGiven = 0;
};

constinit Immortal<Registry> registry;

void erase(Array<Binary> &binaries, const Binary *binary) {
  Binary *const place = &binaries[binary - binaries.data()];
  binaries.resize(std::copy(place + 1, binaries.end(), place) - binaries.data());
}

// A library that is loaded again reuses the copy of its path.
const char *lastingPath(const char *path) {
  for (const Binary &binary : registry->finished)
    if (std::strcmp(binary.path, path) == 0) {
      const char *const kept = binary.path;
      erase(registry->finished, &binary);
      return kept;
    }
  return keepText(path);
}

} // namespace

Mutex &registryMutex() { return registry->mutex; }

std::span<const Binary> loadedBinaries() { return registry->loaded.span(); }

void forEachFinishedBinary(void (*visit)(const Binary &, void *), void *argument) {
  for (const Binary &binary : registry->finished)
    if (std::strcmp(platform::binaryAt(binary.sites.data()).path, binary.path) == 0)
      visit(binary, argument);
}

const Binary *addBinary(std::span<const Site> sites, const char *path, Message &error) {
  if (sites.size() > format::MaxFunctionId - registry->idsGiven) {
    error.fail("%s is not hooked: the process has loaded %u woven functions, which is the limit",
               path, registry->idsGiven);
    return nullptr;
  }
  const bool isProgram = path[0] == '\0';
  const char *const kept = isProgram ? programPath() : lastingPath(path);
  if (!kept || !registry->loaded.push({sites, kept, registry->idsGiven + 1, isProgram})) {
    error.fail("%s is not hooked: out of memory", path);
    return nullptr;
  }
  registry->idsGiven += static_cast<std::uint32_t>(sites.size());
  return &registry->loaded.back();
}

void removeBinary(const Binary &binary) {
  registry->finished.push(binary);
  erase(registry->loaded, &binary);
}

const char *programPath() {
  if (registry->programPath.empty())
    platform::appendProgramPath(registry->programPath);
  return registry->programPath.empty() ? "" : registry->programPath.data();
}

} // namespace weft

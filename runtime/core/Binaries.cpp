#include "runtime/core/Binaries.h"

#include "common/format/Format.h"
#include "runtime/platform/Loader.h"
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
  bool hasUnloadedWovenFunctions = false;
};

constinit Immortal<Registry> registry;

// Every binary that was ever added, newest first, so that it hides those whose place it took.
struct Added {
  Binary binary;
  const Added *next;
};

// Stored with release, for hooks. The program has a list of its own, which spares them the other.
constinit std::atomic<const Added *> addedProgram, addedLibraries;

template <class Test> const Binary *findAdded(Test test) {
  for (const std::atomic<const Added *> *list : {&addedProgram, &addedLibraries})
    for (const Added *added = list->load(std::memory_order_acquire); added; added = added->next)
      if (test(added->binary))
        return &added->binary;
  return nullptr;
}

bool holdsWovenFunctions(const Binary &binary) {
  return std::ranges::any_of(binary.sites,
                             [](const Site &site) { return !(site.flags & UnwovenCopy); });
}

// A library that is loaded again reuses the copy of its path.
const char *lastingPath(const char *path) {
  for (Binary &binary : registry->finished)
    if (std::strcmp(binary.path, path) == 0) {
      const char *const kept = binary.path;
      registry->finished.erase(&binary, &binary + 1);
      return kept;
    }
  return keepText(path);
}

} // namespace

Mutex &registryMutex() { return registry->mutex; }

std::span<const Binary> loadedBinaries() { return registry->loaded.span(); }

void forEachFinishedBinary(void (*visit)(const Binary &, void *), void *argument) {
  for (const Binary &binary : registry->finished)
    if (const char *const path = platform::pathOfBinaryAt(binary.sites.data());
        path && std::strcmp(path, binary.path) == 0)
      visit(binary, argument);
}

bool hasLoadedWovenFunctions() {
  return registry->hasUnloadedWovenFunctions ||
         std::ranges::any_of(registry->loaded, holdsWovenFunctions);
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
  std::atomic<const Added *> &list = isProgram ? addedProgram : addedLibraries;
  if (const Added *const added = create<Added>(registry->loaded.back(), list.load()))
    list.store(added, std::memory_order_release);
  return &registry->loaded.back();
}

const Binary *findBinary(const Site &site) {
  return findAdded([&](const Binary &binary) { return binary.holds(&site); });
}

const Site *findSite(std::uint32_t id) {
  const Binary *const holder =
      findAdded([&](const Binary &binary) { return id - binary.firstId < binary.sites.size(); });
  return holder ? &holder->sites[id - holder->firstId] : nullptr;
}

void removeBinary(const Binary &binary) {
  registry->hasUnloadedWovenFunctions |= holdsWovenFunctions(binary);
  registry->finished.push(binary);
  registry->loaded.eraseIf(
      [id = binary.firstId](const Binary &each) { return each.firstId == id; });
}

const char *programPath() {
  if (registry->programPath.empty())
    platform::appendProgramPath(registry->programPath);
  return registry->programPath.empty() ? "" : registry->programPath.data();
}

} // namespace weft

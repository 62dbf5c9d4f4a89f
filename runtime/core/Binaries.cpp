#include "runtime/core/Binaries.h"

#include "common/format/Format.h"
#include "runtime/core/AnnouncedBinaries.h"
#include "runtime/platform/Loader.h"
#include "runtime/platform/Process.h"
#include "runtime/support/Allocator.h"
#include "runtime/support/Report.h"
#include "runtime/support/RuntimeScope.h"

namespace weft {
namespace {

// One for each binary that was ever added. They are never freed, and each change is one store, so
// hooks read them with no lock and a forked child can rebuild the rest from them.
struct Record {
  Binary binary;
  Record *older;
  // Where its sites are. Null once another binary has taken that place.
  std::atomic<const Site *> place = nullptr;
  // Zero once its destructors have run.
  std::atomic<std::uint32_t> loadOrder = 0;
  std::uint64_t contents = 0; // a hash, from when it was unloaded
};

// Stored with release, for hooks. The program has a list of its own, which spares them the other.
constinit std::atomic<Record *> programRecord, libraryRecords;

template <class Test> Record *findRecord(Test test) {
  for (const std::atomic<Record *> *list : {&programRecord, &libraryRecords})
    for (Record *record = list->load(std::memory_order_acquire); record; record = record->older)
      if (test(*record))
        return record;
  return nullptr;
}

void repairRegistry();

struct Registry {
  Mutex mutex{repairRegistry};
  Array<Binary> loaded;
  Array<char> programPath;
  std::uint32_t idsGiven = 0;
  std::uint32_t loads = 0;
  bool hasUnloadedWovenFunctions = false;
  void (*repairAdvice)() = nullptr;
};
constinit Immortal<Registry> registry;
WEFT_NOT_IN_BSS constinit std::atomic<bool> awake;
constinit std::atomic<bool> isFilled;

void repairRegistry() {
  Array<const Record *> loaded;
  findRecord([&](const Record &record) { return record.loadOrder != 0 && !loaded.push(&record); });
  std::ranges::sort(loaded, {}, [](const Record *record) { return record->loadOrder.load(); });
  abandon(registry->loaded);
  for (const Record *record : loaded)
    registry->loaded.push(record->binary);
  if (registry->repairAdvice)
    registry->repairAdvice();
}

bool holdsWovenFunctions(const Binary &binary) {
  return std::ranges::any_of(binary.sites,
                             [](const Site &site) { return !(site.flags & UnwovenCopy); });
}

std::uint64_t hashOf(std::span<const Site> sites) {
  std::uint64_t hash = 1;
  const auto add = [&](const void *bytes, std::size_t size) {
    hash = (hash + format::checksum({static_cast<const std::uint8_t *>(bytes), size})) *
           0x9e3779b97f4a7c15;
  };
  add(sites.data(), sites.size_bytes());
  for (const Site &site : sites) {
    const FunctionFacts facts = site.facts();
    for (const auto text : FunctionTexts)
      add(facts.*text, std::strlen(facts.*text));
  }
  return hash;
}

Record *earlierLoadOf(std::span<const Site> sites, const char *path) {
  std::uint64_t contents = 0;
  return findRecord([&](const Record &record) {
    if (record.loadOrder != 0 || record.binary.sites.size() != sites.size() ||
        std::strcmp(record.binary.path, path) != 0)
      return false;
    contents = contents ? contents : hashOf(sites);
    return record.contents == contents;
  });
}

Record *newRecord(std::span<const Site> sites, const char *path, Message &error) {
  const bool isProgram = path[0] == '\0';
  path = isProgram ? programPath() : path;
  if (sites.size() > format::MaxFunctionId - registry->idsGiven) {
    error.fail("%s is not hooked: the process has loaded %u woven functions, which is the limit",
               path, registry->idsGiven);
    return nullptr;
  }
  std::atomic<Record *> &list = isProgram ? programRecord : libraryRecords;
  const char *const kept = keepText(path);
  Record *const record =
      kept ? create<Record>(Binary{sites, kept, registry->idsGiven + 1, isProgram}, list.load())
           : nullptr;
  if (record) {
    registry->idsGiven += static_cast<std::uint32_t>(sites.size());
    list.store(record, std::memory_order_release);
  }
  return record;
}

} // namespace

bool isAwake() { return awake; }

void wakeRegistry(void (*repair)()) {
  if (isFilled)
    return;
  const RuntimeScope scope;
  const Lock lock(registry->mutex);
  if (isFilled)
    return;
  registry->repairAdvice = repair;
  rememberStandardError();
  // A fork may have cut an earlier attempt short.
  abandon(registry->programPath);
  platform::appendProgramPath(registry->programPath);
  awake = true;
  for (const AnnouncedBinary &binary : announcedBinaries())
    if (Message error; !loadedBinaryAt(binary.sites.data()) && !addBinary(binary.sites, error))
      report(error);
  isFilled = true;
}

Mutex &registryMutex() { return registry->mutex; }

std::span<const Binary> loadedBinaries() { return registry->loaded.span(); }

void forEachFinishedBinary(void (*visit)(const Binary &, void *), void *argument) {
  findRecord([&](const Record &record) {
    const char *const path =
        record.loadOrder == 0 ? platform::pathOfBinaryAt(record.place) : nullptr;
    if (path && std::strcmp(path, record.binary.path) == 0)
      visit(record.binary, argument);
    return false;
  });
}

bool hasLoadedWovenFunctions() {
  return registry->hasUnloadedWovenFunctions ||
         std::ranges::any_of(registry->loaded, holdsWovenFunctions);
}

const Binary *loadedBinaryAt(const Site *begin) {
  const Binary *const found =
      std::ranges::find_if(registry->loaded, [&](const Binary &each) { return each.holds(begin); });
  return found != registry->loaded.end() ? found : nullptr;
}

const Site *loadedSite(std::uint32_t id) {
  for (const Binary &binary : loadedBinaries())
    if (id - binary.firstId < binary.sites.size())
      return &binary.sites[id - binary.firstId];
  return nullptr;
}

const Binary *addBinary(std::span<const Site> sites, Message &error) {
  const char *const path = platform::pathOfBinaryAt(sites.data());
  Record *record = earlierLoadOf(sites, path);
  record = record ? record : newRecord(sites, path, error);
  if (!record || !registry->loaded.reserveMore(1)) {
    if (error.empty())
      error.add("%s is not hooked: out of memory", path);
    return nullptr;
  }
  findRecord([&](Record &other) {
    const Site *const place = other.place;
    if (place && place < sites.data() + sites.size() &&
        sites.data() < place + other.binary.sites.size())
      other.place = nullptr;
    return false;
  });
  record->binary.sites = sites;
  record->place = sites.data();
  record->loadOrder = ++registry->loads;
  registry->loaded.push(record->binary);
  return &registry->loaded.back();
}

const Binary *findBinary(const Site &site) {
  const Record *const found =
      findRecord([&](const Record &record) { return record.place && record.binary.holds(&site); });
  return found ? &found->binary : nullptr;
}

const Site *findSite(std::uint32_t id) {
  const Record *const found = findRecord([&](const Record &record) {
    return id - record.binary.firstId < record.binary.sites.size();
  });
  const Site *const place = found ? found->place.load() : nullptr;
  return place ? place + (id - found->binary.firstId) : nullptr;
}

void removeBinary(const Binary &binary, bool mayBeLoadedAgain) {
  const auto isIt = [id = binary.firstId](const Binary &each) { return each.firstId == id; };
  Record &record = *findRecord([&](const Record &each) { return isIt(each.binary); });
  record.contents = mayBeLoadedAgain ? hashOf(binary.sites) : 0;
  record.loadOrder = 0;
  registry->hasUnloadedWovenFunctions |= holdsWovenFunctions(binary);
  registry->loaded.eraseIf(isIt);
}

const char *programPath() {
  return registry->programPath.empty() ? "" : registry->programPath.data();
}

} // namespace weft

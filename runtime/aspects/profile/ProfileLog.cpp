#include "runtime/aspects/profile/ProfileLog.h"

#include "common/profile/BuildHash.h"
#include "runtime/core/Arming.h"
#include "runtime/platform/CpuTimers.h"
#include "runtime/platform/Files.h"
#include "runtime/platform/Loader.h"
#include "runtime/platform/Process.h"
#include "runtime/support/Allocator.h"

#include <bit>

namespace weft {
namespace {

constexpr std::size_t MaxDistinctFrames = 256;
// From here on only a sample's innermost address can add a node.
constexpr std::uint32_t MaxNodesForCallers = 1 << 18;
constexpr std::size_t FewestCounters = 256;

// The frames out to the outermost function that `under` names, or zero if none is known.
std::size_t depthUnder(const Sample &sample, const Slot &advice) {
  std::size_t depth = advice.under ? sample.depth : 0;
  while (depth > 0 && !(sample.sites[depth - 1] && hasSlot(*sample.sites[depth - 1], advice.under)))
    --depth;
  return depth;
}

} // namespace

int ProfileLog::open(std::uint64_t collector, const char *pointcut) {
  if (const int failure = collector != 0          ? writer_.openShared(collector)
                          : writer_.openPrivate() ? 0
                                                  : ENOMEM)
    return failure;
  processNsAtStart_ = platform::processCpuNs();
  writer_.append(profile::ProcessRecord{{}, platform::processId()}, {programPath(), pointcut});
  return 0;
}

void ProfileLog::close() {
  writer_.close();
  *this = {};
}

void ProfileLog::abandonParents() {
  writer_.close();
  abandon(*this);
}

void ProfileLog::noteProcessTime() {
  header().processNs = platform::processCpuNs() - processNsAtStart_;
}

// The names are copied, since the function's library may be unloaded.
std::uint32_t ProfileLog::addFunction(const Site &site, bool isSelected) {
  const Binary *const binary = findBinary(site);
  const std::uint32_t id = binary ? binary->idOf(site) : 0;
  if (const bool *const wasSelected = functions_.find(id, 0);
      id == 0 || (wasSelected && *wasSelected >= isSelected))
    return id;
  const FunctionFacts facts = site.facts();
  if (writer_.append(profile::FunctionRecord{{}, id, facts.flags, isSelected},
                     {facts.symbol, facts.name, facts.parameters, facts.file}))
    functions_.set(id, 0, isSelected);
  return id;
}

// An outgrown table stays in the log. A gate that a signal interrupted may yet add to it.
void ProfileLog::count(const Site &site, CountTable *&table) {
  const std::uint32_t id = addFunction(site, /*isSelected=*/true);
  if (!table || id >= table->size) {
    const std::size_t size = std::max<std::size_t>(std::bit_ceil(id + 1), FewestCounters);
    auto *const record = writer_.append(profile::CountsRecord{}, {},
                                        sizeof(CountTable) + size * sizeof(std::uint64_t));
    if (!record)
      return;
    table = new (record + 1) CountTable{size};
  }
  ++table->counters()[id];
}

std::uint32_t ProfileLog::addFile(const dl_phdr_info &binary) {
  if (binary.dlpi_phnum == 0)
    return 0;
  const std::uint64_t build =
      profile::buildOfLoaded(platform::segmentsOf(binary), binary.dlpi_addr);
  const std::string_view name = binary.dlpi_name;
  const std::uint64_t nameHash = profile::mixHash(1, name);
  if (const std::uint32_t *const known = files_.find(build, nameHash))
    return *known;
  // The name of the kernel's own library is no path.
  Array<char> absolute;
  const bool isRelative = name.find('/') != std::string_view::npos && name[0] != '/' &&
                          platform::appendAbsolutePath(binary.dlpi_name, absolute);
  const std::string_view path = name.empty() ? programPath() : isRelative ? absolute.data() : name;
  if (!writer_.append(profile::FileRecord{{}, build, name.empty()}, {path}))
    return 0;
  files_.set(build, nameHash, ++fileCount_);
  return fileCount_;
}

const ProfileLog::Node *ProfileLog::calleeOf(std::uint32_t caller, std::uintptr_t address,
                                             const Site *site, const Slot &advice) {
  const dl_phdr_info binary = platform::binaryAt(reinterpret_cast<void *>(address));
  if (latestFile_.segments != binary.dlpi_phdr)
    latestFile_ = {binary.dlpi_phdr, addFile(binary)};
  const std::uint32_t file = latestFile_.number;
  const std::uint64_t linked = file != 0 ? address - binary.dlpi_addr : 0;
  const std::uint64_t key = std::uint64_t{file} << 32 | caller;
  if (const Node *const known = nodes_.find(key, linked))
    return known;
  if (caller != 0 && nodeCount_ >= MaxNodesForCallers)
    return nullptr;
  const std::uint32_t function = site ? addFunction(*site, hasSlot(*site, &advice)) : 0;
  auto *const record = writer_.append(profile::NodeRecord{{}, caller, file, function, 0, linked});
  if (record)
    nodes_.set(key, linked, {record, ++nodeCount_});
  return nodes_.find(key, linked);
}

// Self and total times need each address of a stack once, so a recursion adds no nodes.
void ProfileLog::addSample(const Sample &sample, const Slot &advice) {
  ++header().samples;
  if (sample.isInStub) {
    header().stubNs += sample.cpu_ns;
    return;
  }
  keptFrames_.clear();
  const std::size_t under = depthUnder(sample, advice);
  const std::size_t depth = under != 0 ? under : sample.depth;
  std::uint32_t next = 0;
  for (; next < depth && keptFrames_.size() < MaxDistinctFrames; ++next)
    if (std::ranges::none_of(keptFrames_, [&](std::uint32_t kept) {
          return sample.addresses[kept] == sample.addresses[next];
        }))
      keptFrames_.push(next);

  latestFile_ = {};
  const Node *node = nullptr;
  for (std::size_t left = keptFrames_.size(); left-- > 0;) {
    const std::uint32_t frame = keptFrames_[left];
    node = calleeOf(node ? node->number : 0, sample.addresses[frame], sample.sites[frame], advice);
    if (!node)
      break;
  }
  if (!node || !(sample.is_whole || under != 0) || next < depth)
    header().cutStackNs += sample.cpu_ns;
  if (node || (node = calleeOf(0, sample.addresses[0], sample.sites[0], advice))) {
    ++node->record->samples;
    node->record->selfNs += sample.cpu_ns;
  }
}

} // namespace weft

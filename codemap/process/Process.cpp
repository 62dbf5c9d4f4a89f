#include "codemap/process/Process.h"

#include <utility>

#include <pthread.h>

namespace weft::codemap {
namespace {

// Grows with every load and unload.
std::uint64_t countChanges() {
  std::uint64_t count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info *info, std::size_t, void *result) {
        *static_cast<std::uint64_t *>(result) = info->dlpi_adds + info->dlpi_subs;
        return 1;
      },
      &count);
  return count;
}

Image imageOf(const dl_phdr_info &info, bool isProgram) {
  const std::span headers(info.dlpi_phdr, info.dlpi_phnum);
  Image image{
      .range = {UINT64_MAX, 0},
      .bias = info.dlpi_addr,
      .isProgram = isProgram,
      .name = info.dlpi_name,
      .headersAndNotes = {reinterpret_cast<const char *>(headers.data()), headers.size_bytes()}};
  for (const ElfW(Phdr) &header : headers) {
    const std::uint64_t start = image.bias + header.p_vaddr;
    if (header.p_type == PT_LOAD)
      image.range = {std::min(image.range.start, start),
                     std::max(image.range.end, start + header.p_memsz)};
    else if (header.p_type == PT_DYNAMIC)
      image.dynamic = reinterpret_cast<ElfW(Dyn) *>(start);
    else if (header.p_type == PT_NOTE && image.range.contains(start))
      image.headersAndNotes.append(reinterpret_cast<const char *>(start), header.p_memsz);
  }
  return image;
}

// The loader lists the program first.
std::vector<Image> listImages() {
  std::vector<Image> images;
  dl_iterate_phdr(
      [](dl_phdr_info *info, std::size_t, void *result) {
        auto &images = *static_cast<std::vector<Image> *>(result);
        images.push_back(imageOf(*info, images.empty()));
        return 0;
      },
      &images);
  return images;
}

} // namespace

Process &Process::get() {
  static Process &process = *new Process;
  return process;
}

Process::Process() {
  const auto unlock = [] { mapMutex.unlock(); };
  pthread_atfork([] { mapMutex.lock(); }, unlock, unlock);
}

Subscriber *Process::subscribe(const weft_code_listener &listener) {
  const auto subscriber = std::make_shared<Subscriber>(listener);
  withLoaderLock([&] {
    refresh();
    if (const std::string cause = startWatching(); !cause.empty())
      subscriber->sendProblems(nullptr, {"cannot watch the dynamic loader (" + cause +
                                         "), so later loads and unloads are noticed only at " +
                                         "the next look-up"});
    subscribers_.push_back(subscriber);
    for (const Entry &entry : std::vector(binaries_))
      if (!entry.binary->unloadSent)
        subscriber->sendLoad(*entry.binary);
  });
  return subscriber.get();
}

void Process::unsubscribe(Subscriber *subscriber) {
  withLoaderLock([&] {
    subscriber->cancel();
    std::erase_if(subscribers_, [&](const auto &other) { return other.get() == subscriber; });
  });
}

std::shared_ptr<LoadedBinary> Process::binaryAt(std::uintptr_t address) {
  if (!watching_ && changesSeen_ != countChanges())
    withLoaderLock([&] { refresh(); });
  const std::scoped_lock lock(mapMutex);
  const Entry *entry = holding(binaries_, address);
  return entry ? entry->binary : nullptr;
}

std::string Process::startWatching() {
  if (watching_)
    return {};
  std::string cause = watchLoader(onLoaderEvent);
  if (cause.empty()) {
    watching_ = true;
    const std::vector<Mapping> mappings = readMappings();
    for (const Entry &entry : binaries_)
      watchFinaliser(*entry.binary, mappings);
  }
  return cause;
}

void Process::watchFinaliser(LoadedBinary &binary, std::span<const Mapping> mappings) {
  if (watching_ && !binary.image().isProgram)
    binary.finaliser.start(binary.image().dynamic, binary.image().bias, mappings);
}

void Process::onLoaderEvent(LoaderEvent event) {
  Process &process = get();
  if (event == LoaderEvent::Settled)
    return process.refresh();
  for (const Entry &entry : std::vector(process.binaries_))
    if (entry.binary->finaliser.hasRun())
      process.sendUnload(*entry.binary);
}

// The lists are copied before listeners are called, since these may subscribe and unsubscribe.
void Process::sendUnload(LoadedBinary &binary) {
  if (std::exchange(binary.unloadSent, true))
    return;
  for (const auto &subscriber : std::vector(subscribers_))
    subscriber->sendUnload(binary);
}

void Process::refresh() {
  const std::uint64_t changes = countChanges();
  if (changes == changesSeen_ || std::exchange(refreshing_, true))
    return;

  std::vector<Entry> current;
  std::vector<Image> newImages;
  std::uint64_t end = 0;
  for (Image &image : listImages()) {
    if (const Entry *known = holding(binaries_, image.range.start);
        known && known->binary->image() == image) {
      current.push_back(*known);
    } else {
      end = std::max(end, image.range.end);
      newImages.push_back(std::move(image));
    }
  }
  std::vector<std::shared_ptr<LoadedBinary>> added;
  const std::vector<Mapping> mappings =
      newImages.empty() ? std::vector<Mapping>() : readMappings(end);
  for (Image &image : newImages) {
    added.push_back(std::make_shared<LoadedBinary>(std::move(image), mappings));
    watchFinaliser(*added.back(), mappings);
    current.push_back({added.back()->image().range, added.back()});
  }
  std::ranges::sort(current, {}, [](const Entry &entry) { return entry.range.start; });

  // Those whose finaliser we did not see. Listeners can still look up their addresses.
  for (const Entry &entry : binaries_)
    if (const Entry *now = holding(current, entry.range.start); !now || now->binary != entry.binary)
      sendUnload(*entry.binary);
  {
    const std::scoped_lock lock(mapMutex);
    binaries_.swap(current);
  }
  changesSeen_ = changes;
  refreshing_ = false;
  for (const auto &subscriber : std::vector(subscribers_))
    for (const auto &binary : added)
      subscriber->sendLoad(*binary);
}

} // namespace weft::codemap

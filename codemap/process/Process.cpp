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

std::uint64_t startOf(const dl_phdr_info &info) {
  const std::span headers(info.dlpi_phdr, info.dlpi_phnum);
  return info.dlpi_addr + std::ranges::find(headers, PT_LOAD, &ElfW(Phdr)::p_type)->p_vaddr;
}

// The loader lists the program first.
void forEachLoaded(std::function<void(const dl_phdr_info &)> visit) {
  dl_iterate_phdr(
      [](dl_phdr_info *info, std::size_t, void *visitor) {
        (*static_cast<decltype(visit) *>(visitor))(*info);
        return 0;
      },
      &visit);
}

} // namespace

Process &Process::get() {
  static Process &process = *new Process;
  return process;
}

// Another thread of the parent may have been in the middle of a refresh.
Process::Process() {
  pthread_atfork(nullptr, nullptr, [] { get().refreshing_ = false; });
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
    for (const Entry &entry : std::vector(binaries()))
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
  const auto find = [&] {
    const std::scoped_lock lock(mapMutex);
    const Entry *entry = holding(binaries(), address);
    return entry ? entry->binary : nullptr;
  };
  // Asking the loader takes its lock, and the program itself cannot have changed.
  if (auto binary = find(); binary && (watching_ || binary->image().isProgram))
    return binary;
  if (!watching_ && changesSeen_ != countChanges())
    withLoaderLock([&] { refresh(); });
  return find();
}

std::string Process::startWatching() {
  if (watching_)
    return {};
  std::string cause = watchLoader(onLoaderEvent);
  if (cause.empty()) {
    watching_ = true;
    const std::vector<Mapping> mappings = readMappings();
    for (const Entry &entry : binaries())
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
  for (const Entry &entry : process.binaries())
    if (entry.binary->finaliser.hasRun())
      process.sendUnload(*entry.binary);
}

// The list is copied before listeners are called, since these may subscribe and unsubscribe.
void Process::sendUnload(LoadedBinary &binary) {
  if (std::exchange(binary.unloadSent, true))
    return;
  for (const auto &subscriber : std::vector(subscribers_))
    subscriber->sendUnload(binary);
}

std::vector<std::shared_ptr<LoadedBinary>> Process::adopt(std::vector<Image> images) {
  std::vector<std::shared_ptr<LoadedBinary>> binaries;
  if (images.empty())
    return binaries;
  const auto endOf = [](const Image &image) { return image.range.end; };
  const std::vector<Mapping> mappings =
      readMappings(endOf(*std::ranges::max_element(images, {}, endOf)));
  for (Image &image : images) {
    binaries.push_back(std::make_shared<LoadedBinary>(std::move(image), mappings));
    watchFinaliser(*binaries.back(), mappings);
  }
  return binaries;
}

void Process::refresh() {
  const std::uint64_t changes = countChanges();
  if (changes == changesSeen_ || std::exchange(refreshing_, true))
    return;

  std::vector<Image> images;
  std::vector<bool> stays(binaries().size());
  bool isFirst = true;
  forEachLoaded([&](const dl_phdr_info &info) {
    const bool isProgram = std::exchange(isFirst, false);
    // Unless we hear of every change, another binary may have taken the place of one.
    if (const Entry *known = holding(binaries(), startOf(info));
        known && (watching_ || known->binary->image() == imageOf(info, isProgram)))
      stays[known - binaries().data()] = true;
    else
      images.push_back(imageOf(info, isProgram));
  });
  const auto isGone = [&](const Entry &entry) { return !stays[&entry - binaries().data()]; };

  // Those whose finaliser we did not see. Listeners can still look up their addresses.
  std::vector<std::shared_ptr<LoadedBinary>> gone; // freed outside the lock
  for (const Entry &entry : binaries())
    if (isGone(entry))
      sendUnload(*gone.emplace_back(entry.binary));
  const std::vector<std::shared_ptr<LoadedBinary>> added = adopt(std::move(images));
  auto list = std::make_unique<std::vector<Entry>>();
  std::ranges::remove_copy_if(binaries(), std::back_inserter(*list), isGone);
  for (const auto &binary : added)
    list->push_back({binary->image().range, binary});
  std::ranges::sort(*list, {}, [](const Entry &entry) { return entry.range.start; });
  {
    const std::scoped_lock lock(mapMutex);
    binaries_.swap(list);
  }
  changesSeen_ = changes;
  refreshing_ = false;
  for (const auto &subscriber : std::vector(subscribers_))
    for (const auto &binary : added)
      subscriber->sendLoad(*binary);
}

} // namespace weft::codemap

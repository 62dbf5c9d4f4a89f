// The binaries that are loaded now, and the subscribers who hear when that changes.
#pragma once

#include "codemap/process/Subscriber.h"

#include <atomic>

namespace weft::codemap {

class Process {
public:
  // Never destroyed: the loader can call us until the process is gone.
  static Process &get();

  Subscriber *subscribe(const weft_code_listener &listener);
  void unsubscribe(Subscriber *subscriber);
  std::shared_ptr<LoadedBinary> binaryAt(std::uintptr_t address);

private:
  struct Entry {
    Range range;
    std::shared_ptr<LoadedBinary> binary;
  };

  Process();
  static void onLoaderEvent(LoaderEvent event);

  // Under the loader's lock.
  void refresh();
  std::vector<std::shared_ptr<LoadedBinary>> adopt(std::vector<Image> images);
  std::string startWatching();
  void watchFinaliser(LoadedBinary &binary, std::span<const Mapping> mappings);
  void sendUnload(LoadedBinary &binary);

  const std::vector<Entry> &binaries() const { return *binaries_; }

  // By address; replaced under both locks, and read under either. A fork finds one list or the other.
  std::unique_ptr<std::vector<Entry>> binaries_ = std::make_unique<std::vector<Entry>>();
  std::vector<std::shared_ptr<Subscriber>> subscribers_;
  bool refreshing_ = false;
  // Look-ups on other threads read these two, to learn whether binaries_ is current.
  std::atomic<bool> watching_ = false;
  std::atomic<std::uint64_t> changesSeen_ = 0;
};

} // namespace weft::codemap

// Turns the load or unload of a binary into the calls that one listener asked for.
#pragma once

#include "codemap/process/LoadedBinary.h"

namespace weft::codemap {

// Used only under the loader's lock.
class Subscriber {
public:
  explicit Subscriber(const weft_code_listener &listener) : listener_(listener) {}

  void sendLoad(LoadedBinary &binary);
  void sendUnload(LoadedBinary &binary);
  // A fault goes to stderr if the listener does not take problems.
  void sendProblems(const weft_code_binary *binary, const Problems &problems);
  // A callback may do this in the middle of a binary.
  void cancel() { listener_ = {}; }

private:
  void sendRegion(LoadedBinary &binary, const Region &region, const weft_code_region *parent,
                  bool isLoad);

  weft_code_listener listener_;
};

} // namespace weft::codemap

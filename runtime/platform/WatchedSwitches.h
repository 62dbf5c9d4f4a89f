// Lets the runtime hear of the switches between fibers that code makes which is not woven.
#pragma once

struct dl_phdr_info;

namespace weft::platform {

struct SwitchWatcher {
  // Whether the other two must be called for a switch by the function with this stack pointer.
  bool (*isUnseen)(const void *stackPointer);
  // They get the same stack pointer, unless the fiber is never resumed.
  void (*away)(const void *stackPointer);
  void (*back)(const void *stackPointer);
};

// Redirects the binary's calls to swapcontext and Boost.Context. The watcher must always be the same.
void watchSwitches(const dl_phdr_info &binary, const SwitchWatcher &watcher);

} // namespace weft::platform

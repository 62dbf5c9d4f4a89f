// Loads the libraries that the runtime needs only now and then.
#pragma once

#include <dlfcn.h>

namespace weft::platform {

// For good, or null with the reason. A plain name is also sought beside the runtime.
inline void *loadLibrary(const char *file, const char *&reason) {
  // Naming it in the code would make glibc warn at every static link.
  auto *const load = reinterpret_cast<decltype(&dlmopen)>(dlsym(RTLD_DEFAULT, "dlmopen"));
  reason = "a program that is linked with -static cannot load libraries";
  if (!load)
    return nullptr;
  // Sanitizers wrap dlopen, which then follows the wrapper's run path instead of the runtime's.
  Lmid_t ownNamespace = LM_ID_BASE;
  if (dl_find_object self; _dl_find_object(reinterpret_cast<void *>(loadLibrary), &self) == 0)
    dlinfo(self.dlfo_link_map, RTLD_DI_LMID, &ownNamespace);
  void *const library = load(ownNamespace, file, RTLD_NOW | RTLD_NODELETE);
  reason = library ? nullptr : dlerror();
  return library;
}

} // namespace weft::platform

// Loads the libraries that the runtime needs only now and then.
#pragma once

#include <dlfcn.h>

namespace weft::platform {

// For good, or null with the reason in dlerror(). A plain name is also sought beside the runtime.
inline void *loadLibrary(const char *file) {
  // Sanitizers wrap dlopen, which then follows the wrapper's run path instead of the runtime's.
  Lmid_t ownNamespace = LM_ID_BASE;
  if (dl_find_object self; _dl_find_object(reinterpret_cast<void *>(loadLibrary), &self) == 0)
    dlinfo(self.dlfo_link_map, RTLD_DI_LMID, &ownNamespace);
  return dlmopen(ownNamespace, file, RTLD_NOW | RTLD_NODELETE);
}

} // namespace weft::platform

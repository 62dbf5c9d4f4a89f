// Files that the runtime keeps open among the program's own descriptors.
#pragma once

namespace weft::platform {

// Opens a file to append to, under a high number that the program's own files will not miss. Only
// its owner may read one that it creates. Returns the descriptor, or minus the error number.
int openAside(const char *path, bool mayCreate);

} // namespace weft::platform

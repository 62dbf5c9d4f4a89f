// The stack of the main thread, which the kernel grows on demand up to a limit.
#pragma once

namespace weft::platform {

// Lets it reach `factor` times its limit, if there is room. The limit itself stays as it is for the
// program and its children, and only the pages that calls reach take memory.
void extendMainStack(unsigned factor);

} // namespace weft::platform

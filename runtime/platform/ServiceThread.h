// The threads that aspects ask for with weft_start_service. No built-in aspect does.
#pragma once

namespace weft::platform {

// Runs `run`, which must never return, on a new thread with all signals blocked and an empty
// descriptor table of its own. Returns zero or minus the error number. It may call malloc.
int startServiceThread(const char *name, void (*run)(void *), void *argument);

// For a forked child, which has none of its parent's threads.
void forgetServiceThreads();

} // namespace weft::platform

// Threads of the runtime's own, which the program should not notice.
#pragma once

namespace weft::platform {

// Whether sanitizers, and anything else that wraps pthread_create, learn of a thread. They must if
// it runs the program's code. If not, they would only take the program to have several threads, and
// forbid or misjudge its forks.
enum class Visibility : bool { Announced, Hidden };

// Runs `run`, which must never return, on a new thread with all signals blocked and an empty
// descriptor table of its own. Returns zero or minus the error number. It may call malloc.
int startServiceThread(const char *name, void (*run)(void *), void *argument,
                       Visibility visibility);

unsigned hiddenServiceCount();

// For a forked child, which has none of its parent's threads.
void forgetServiceThreads();

} // namespace weft::platform

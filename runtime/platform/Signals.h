// Signals that the user has given to Weft.
#pragma once

namespace weft::platform {

// Reads USR2, SIGUSR2, usr2, 12 or RTMIN+3. Zero if that is no signal that can be put to this use.
int signalNamed(const char *name);

// Runs `handler` before the process dies of a fault or of abort, unless the program handles that.
void beforeCrash(void (*handler)(int number));

// Interrupted system calls start again where the kernel allows it.
void handleSignal(int number, void (*handler)(int));
// The same for one of the C library's own signals, and only when it is queued with a value. Other
// deliveries go on to the handler that was there. A process can have one such signal.
void handleQueuedSignal(int number, void (*handler)(void *value));
// The same signal, when a timer sends it. `context` is the ucontext_t of what was interrupted.
void handleTimerSignal(int number, void (*handler)(const void *context));
// The first pthread_cancel puts the C library's handler in the place of those two.
void reclaimLibrarySignal();

} // namespace weft::platform

// How the runtime's symbols are reached.
#pragma once

#define WEFT_EXPORT __attribute__((visibility("default")))

// The other models may call malloc on a thread's first access.
#define WEFT_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

// For what a hook reads before it knows that its thread's state is sound. A crash handler's memory
// test overwrites the anonymous mappings, and .bss is one.
#define WEFT_NOT_IN_BSS __attribute__((section(".data")))

// On a declaration of a variable, so that hooks reach it without the global offset table.
#define WEFT_HIDDEN __attribute__((visibility("hidden")))

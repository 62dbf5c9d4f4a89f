// Other CPUs have no gates in machine code: their light functions call the hooks themselves.
#if !defined(__x86_64__) && !defined(__aarch64__)

#include "runtime/entry/Trampoline.h"

void __weft_trampoline() { __builtin_trap(); }

#endif

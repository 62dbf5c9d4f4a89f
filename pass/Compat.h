// Differences between the supported LLVM versions. Each says when it can be deleted.
#pragma once

#include <llvm/Config/llvm-config.h>

// OptPassGate::shouldRunPass is const in 22. Delete with LLVM 19.
#if LLVM_VERSION_MAJOR >= 22
#define WEFT_PASS_GATE_CONST const
#else
#define WEFT_PASS_GATE_CONST
#endif

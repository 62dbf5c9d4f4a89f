// Differences between the supported LLVM versions. Each says when it can be deleted.
#pragma once

#include <llvm/Config/llvm-config.h>

// OptPassGate::shouldRunPass is const in 22. Delete with LLVM 19.
#if LLVM_VERSION_MAJOR >= 22
#define WEFT_PASS_GATE_CONST const
#else
#define WEFT_PASS_GATE_CONST
#endif

// The register of a `nest` parameter on AArch64 is x15 from 21 on. Delete with LLVM 20.
#if LLVM_VERSION_MAJOR >= 21
#define WEFT_ARM_NEST_REGISTER "x15"
#else
#define WEFT_ARM_NEST_REGISTER "x18"
#endif

// Finds what in a function's body limits how it can be woven.
#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace weft {

// Why a function cannot be woven, in words that follow "skipped NAME: ". Null if it can.
const char *findObstacle(const llvm::Function &function, bool isLight);

// Why the calls to a function cannot have gates. Null if they can.
const char *findCalleeObstacle(const llvm::Function &function);

// True if it would notice a frame between it and its caller.
bool looksAtItsCaller(const llvm::Function &function);

bool makesGuaranteedTailCalls(const llvm::Function &function);

// True if no twin can call it on its caller's behalf.
bool needsHooksInPlace(const llvm::Function &function);

} // namespace weft

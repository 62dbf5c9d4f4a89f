// Decides which of a module's functions to weave. Nothing here changes them.
#pragma once

#include "common/abi/hosted/FunctionInfo.h"

#include <vector>

namespace llvm {
class Function;
class GlobalValue;
} // namespace llvm

namespace weft {

// Where an armed call keeps its IR arguments and result, as offsets from the end of the frame's
// header. The pieces of one source parameter lie as they would in the object itself.
struct FrameLayout {
  std::vector<std::uint32_t> argumentOffsets;
  std::uint32_t resultOffset = 0;
  std::uint32_t size = 0;
  std::uint32_t alignment = 16;
};

struct Target {
  llvm::Function *function;
  FunctionInfo info;
  FrameLayout frame;
  // If the result needs one, and the module has it.
  llvm::Function *resultDestructor = nullptr;
  // If `function` is a stand-in, what it stands for.
  llvm::GlobalValue *callee = nullptr;
};

struct Selection {
  // False for `scope=none` with no `calls`, when the module must stay as it is.
  bool weaving = false;
  // Definitions in scope. Those to weave after optimisation have the Light flag.
  std::vector<Target> definitions;
  // Declarations in exact scope, whose definitions another object file may weave.
  std::vector<llvm::Function *> declarations;
  // Declarations whose direct calls are join points; see pass/Callees.h.
  std::vector<Target> callees;
  // Inline functions outside system headers that are defined here but out of scope, and the note
  // of what `calls` was given, which has no function.
  std::vector<Target> unwovenCopies;
};

} // namespace weft

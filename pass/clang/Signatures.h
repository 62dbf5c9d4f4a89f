// Writes the signatures that common/values/Signature.h reads.
#pragma once

#include "pass/clang/FramePlacer.h"
#include "pass/clang/TypeShapes.h"

namespace weft {

class Signatures {
public:
  Signatures(clang::CompilerInstance &compiler, Names &names);

  // Sets the target's signature and frame. False, changing nothing, if it cannot have one.
  // `shown` is `called`, or a function that has only some of its parameters, in the same order.
  bool add(const clang::FunctionDecl &called, const clang::FunctionDecl &shown, Target &target);

private:
  FramePlacer placer_;
  TypeShapes shapes_;
};

} // namespace weft

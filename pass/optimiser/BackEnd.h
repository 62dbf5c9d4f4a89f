// The back end, which has a pass manager of its own: its passes' names, a gate in front of them, and
// a way to run it on an excerpt.
#pragma once

#include "pass/optimiser/Snapshot.h"

#include <llvm/ADT/StringMap.h>

#include <functional>
#include <vector>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace weft {

// Asked before each pass that can be left out.
using PassQuestion = std::function<bool(llvm::StringRef pass, llvm::StringRef symbol)>;

class BackEnd {
public:
  // The machine is the compiler's own, so that an excerpt gets the code that the real module does.
  explicit BackEnd(llvm::TargetMachine &machine);

  std::vector<std::string> passNames() const;

  // Applies to the code generation that follows the pipeline.
  void gate(llvm::Module &module, PassQuestion mayRun) const;

  std::string assembly(const Excerpt &excerpt, PassQuestion mayRun) const;

  // The code on either side of the last run of `pass` that `mayRun` allows.
  std::pair<std::string, std::string> codeAround(const Excerpt &excerpt, llvm::StringRef pass,
                                                 const PassQuestion &mayRun) const;

  // Those that make llc run the same back end.
  std::string llcFlags() const;

private:
  llvm::TargetMachine &machine_;
  // From what a pass calls itself, "Loop Strength Reduction", to what llc calls it, "loop-reduce".
  llvm::StringMap<std::string> names_;
};

} // namespace weft

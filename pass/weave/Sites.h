// Emits the site records of common/abi/Site.h, and the calls that show them to the runtime.
#pragma once

#include "common/abi/Site.h"
#include "pass/Selection.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Module.h>

namespace weft {

// The name of each site's state starts with this.
inline constexpr char StatePrefix[] = "__weft_state.";

struct SiteGlobals {
  llvm::GlobalVariable *site;
  llvm::GlobalVariable *state;
};

struct MachineGate {
  llvm::Constant *function;
  unsigned offset; // from the function's entry
  GateShape shape;
};

class SiteWriter {
public:
  explicit SiteWriter(llvm::Module &module) : module_(module) {}

  // A site for gates that may be inlined anywhere. It does not refer to its function, and lives
  // as long as some gate refers to it.
  SiteGlobals addForInlinedGates(const llvm::Function &function, const FunctionInfo &info,
                                 llvm::Function *resultDestructor);

  // A site that stays or goes with this copy of the function.
  SiteGlobals addForThisCopy(llvm::Function &function, const FunctionInfo &info,
                             const MachineGate *gate = nullptr);

  void addUnwovenCopies(llvm::ArrayRef<Target> targets);

  // Makes the binary add its sites when it loads, and remove them when it unloads.
  void registerBinary();

private:
  SiteGlobals add(const llvm::Twine &name, const FunctionInfo &info, const MachineGate *gate,
                  llvm::Function *resultDestructor = nullptr);
  llvm::Constant *text(llvm::StringRef value);

  llvm::Module &module_;
  llvm::StringMap<llvm::Constant *> texts_;
};

// How far `target` lies after the byte at `offset` in `origin`, as 32 bits that the linker fills in.
llvm::Constant *distance(llvm::GlobalValue &origin, std::int64_t offset, llvm::Constant *target);

} // namespace weft

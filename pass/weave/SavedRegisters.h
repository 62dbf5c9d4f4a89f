// Works round a fault of LLVM's AArch64 back end. It saves a function's registers in pairs, with
// an offset that wraps beyond 504 bytes. A `preserve_all` function that makes a call, as weaving
// has it do, saves 456 bytes before it has used any register of its own.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace weft {

// Comes after all hooks and twins are there.
void limitSavedRegisters(llvm::Module &module);

} // namespace weft

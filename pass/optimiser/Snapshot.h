// A module as it was at one moment. Copies of it live in contexts of their own, so whatever is done
// to them cannot change the real compilation.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

#include <memory>
#include <string>

namespace llvm {
class Function;
class LLVMContext;
class Module;
} // namespace llvm

namespace weft {

using SymbolFilter = llvm::function_ref<bool(llvm::StringRef)>;

class Snapshot {
public:
  explicit Snapshot(const llvm::Module &module);
  llvm::StringRef bitcode() const { return bitcode_; }

private:
  std::string bitcode_;
};

// The chosen functions and what they refer to, without debug information.
class Excerpt {
public:
  Excerpt(const Snapshot &snapshot, SymbolFilter chosen);
  // The whole module.
  explicit Excerpt(const Snapshot &snapshot);
  ~Excerpt();

  llvm::Module &module() const { return *module_; }
  std::string text() const;

private:
  std::unique_ptr<llvm::LLVMContext> context_;
  std::unique_ptr<llvm::Module> module_;
};

// Changes when a pass changes the function in place. Unlike printing it, this takes no time in
// proportion to the rest of the module.
std::size_t fingerprint(const llvm::Function &function);

std::string irText(const llvm::Function &function);

// IR without what varies for equal code: the numbers of metadata and attribute groups, and the order
// in which a block's predecessors are listed.
std::string comparableText(llvm::StringRef ir);

} // namespace weft

// Guesses what a function's local objects hold, for pass/LiveSymbols.h. It gives each a made-up
// address, which constant folding then carries through pointers and calls. It can be wrong, since
// it does not see every way in which an address can escape.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <optional>
#include <vector>

namespace llvm {
class AllocaInst;
class Constant;
class DataLayout;
class Type;
} // namespace llvm

namespace weft {

// A null Constant is a value that is not known.
class GuessedMemory {
public:
  explicit GuessedMemory(const llvm::DataLayout &layout) : layout_(layout) {}

  llvm::Constant *allocate(const llvm::AllocaInst &local);
  // Its lifetime starts.
  void renew(llvm::Constant *address);
  bool holds(llvm::Constant *address) { return find(address).object != nullptr; }

  llvm::Constant *load(llvm::Constant *address, llvm::Type &type);
  void store(llvm::Constant *address, llvm::Constant *value, llvm::Type &type);
  // From an object or a constant. A `source` that is an integer is the byte to fill with.
  void copy(llvm::Constant *address, llvm::Constant *source, llvm::Constant *size);
  // Code that is not followed may change the object from now on.
  void forget(llvm::Constant *address);

  // Later stores may or may not happen.
  void noteUnknownBranch() { ++unknownBranches_; }
  // How often an object has changed after it was read. In a loop, that read may have been wrong.
  std::size_t lateChanges() const { return lateChanges_; }

private:
  using Byte = std::optional<std::uint8_t>;

  struct Object {
    llvm::SmallVector<Byte, 16> bytes; // none once it is forgotten
    llvm::SmallVector<llvm::Constant *, 1> pointees;
    std::size_t branchesAtStart = 0;
    bool wasRead = false;
  };
  struct Place {
    Object *object = nullptr;
    std::uint64_t offset = 0;
  };

  Place find(llvm::Constant *address);
  Byte read(llvm::Constant *address, std::uint64_t index);
  void write(Place place, std::uint64_t index, Byte byte);

  const llvm::DataLayout &layout_;
  std::vector<Object> objects_;
  std::size_t unknownBranches_ = 0, lateChanges_ = 0;
};

} // namespace weft

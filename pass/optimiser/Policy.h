// Decides how the optimiser is to treat each function of a module, from the options and from the
// plan of a running `weft bisect`.
#pragma once

#include "common/abi/hosted/BisectFiles.h"

#include <llvm/ADT/StringMap.h>

namespace llvm {
class Module;
} // namespace llvm

namespace weft {

struct Compilation;

struct Treatment {
  std::string name; // as the source spells it
  bool optimised = true;
  bool inlinesOthers = true;
  bool explained = false;
  bool inFocus = false;
  std::vector<std::string> skippedPasses;
};

class Policy {
public:
  // Decides, gives the functions the attributes that follow, and writes the `list`.
  Policy(llvm::Module &module, const Compilation &compilation);

  // Goes by symbol, as passes replace functions. A clone such as f.cold is treated as f is.
  const Treatment &of(llvm::StringRef symbol) const;

  bool explainsAny() const { return explainsAny_; }
  bool isBisecting() const { return !bisectFolder_.empty(); }

  // Leaves `report` for `weft bisect`. Steps taken after that are added to its file.
  void saveReport();
  void addStep(const bisect::Step &step);

  bisect::Plan plan;
  bisect::Report report;

private:
  bool readPlan();
  void writeList(const std::string &folder, const std::string &moduleName) const;

  llvm::Module &module_;
  llvm::StringMap<Treatment> treatments_;
  Treatment ordinary_;
  bool explainsAny_ = false;
  std::string bisectFolder_;
  std::string reportFile_;
};

// Fails the compilation.
void reportControlError(llvm::Module &module, const std::string &text);
// Readers see the whole file or none of it.
void writeWholeFile(llvm::Module &module, const std::string &path, llvm::StringRef text);

} // namespace weft

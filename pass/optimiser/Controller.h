// Follows one module through the optimiser and the back end. It lets each pass run or not as the
// policy says, and records what the passes do to the functions that are watched.
#pragma once

#include "pass/optimiser/BackEnd.h"
#include "pass/optimiser/Policy.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/ValueHandle.h>

#include <optional>

namespace weft {

// One pass on one piece of IR.
struct PassRun {
  enum class Scope { Module, CallGroup, Function, Loop };

  llvm::StringRef pass;
  Scope scope = Scope::Module;
  llvm::SmallVector<llvm::Function *, 4> functions;
};

// Looks for the pipeline that makes opt turn `before` into `after`, and says whether it does.
using PipelineFinder = std::function<std::pair<std::string, bool>(
    llvm::StringRef pass, const std::function<std::unique_ptr<Excerpt>()> &before,
    const Excerpt &after)>;

class Controller : public std::enable_shared_from_this<Controller> {
public:
  // There is no machine if opt does not know the target.
  Controller(llvm::Module &module, const Compilation &compilation, llvm::TargetMachine *machine,
             PipelineFinder findPipeline);

  // `known` are the names of the optimiser's passes, to which this adds the back end's.
  void checkPassNames(std::vector<std::string> known, const Compilation &compilation);

  // Asked only of passes that can be left out.
  bool mayRun(const PassRun &run);
  // These two come in pairs, which nest.
  void beforePass(const PassRun &run);
  void afterPass();
  // Between the optimiser and the back end.
  void finish();

private:
  struct OpenRun {
    std::string pass;
    std::vector<std::string> watched;
    std::vector<llvm::WeakVH> heldCalls;
    std::optional<bisect::Step> step;
    PassRun::Scope scope;
    std::optional<Snapshot> captured;
  };

  struct Sighting {
    std::size_t fingerprint = 0;
    std::string comparableText;
  };

  bool isWatched(llvm::StringRef symbol) const;
  void watchCallers(const PassRun &run, OpenRun &open) const;
  void holdBackCalls(const PassRun &run, OpenRun &open) const;
  bool noteChange(const std::string &symbol, llvm::StringRef pass);
  void capture(const OpenRun &open);
  void captureInBackEnd();
  void writeCaptured(const std::string &name, llvm::StringRef text);
  void explainFinalCode();
  PassQuestion backEndQuestion(bool listsSteps);
  const BackEnd &backEnd();

  llvm::Module &module_;
  Policy policy_;
  llvm::TargetMachine *machine_;
  std::optional<BackEnd> backEnd_;
  PipelineFinder findPipeline_;
  bool skipsPasses_ = false;
  bool refusedSkip_ = false;

  std::uint64_t steps_ = 0;
  // Set by mayRun for the beforePass that follows.
  std::optional<bisect::Step> nextStep_;
  std::vector<OpenRun> open_;
  // The watched functions' IR when last seen.
  llvm::StringMap<Sighting> lastSeen_;
  std::string explanation_;
};

} // namespace weft

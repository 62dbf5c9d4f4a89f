// What the plugin knows about the translation unit in hand.
#pragma once

#include "pass/Immediates.h"
#include "pass/Options.h"
#include "pass/Selection.h"

#include <memory>

namespace llvm {
class GlobalValue;
class Module;
class PassBuilder;
class Triple;
} // namespace llvm

namespace weft {

// What weft/annotations.h writes.
inline constexpr std::string_view SkipAnnotation = "weft.skip";
inline constexpr std::string_view TagAnnotation = "weft.tag:";

// Reasons that both the source and the IR can give for leaving a function alone.
inline constexpr const char *MarkedSkip = "it is marked WEFT_SKIP";
inline constexpr const char *MadeByCompiler = "the compiler made it";
inline constexpr const char *NeedsInlining =
    "its assembly needs a constant that only inlining supplies";

// What the source says of a function, beyond its facts.
struct SourceTraits {
  bool isKnown = false;
  // Why no pointcut can select it, or null.
  const char *exclusion = nullptr;
};

// The front end's view of a module. Functions are found by symbol, at any point of the pipeline.
class SourceFacts {
public:
  virtual ~SourceFacts() = default;

  // Takes the front end's notes out of the module. Comes before any other call.
  virtual void bind(llvm::Module &module) = 0;
  // Fills in everything but the module and the signature, if the source declares the function.
  virtual SourceTraits describe(const llvm::GlobalValue &function, FunctionInfo &info) = 0;
  // Fills in the signature and the frame that it describes. False if the function has none.
  virtual bool addSignature(const llvm::GlobalValue &declared, Target &target) = 0;
  // What a site records in place of a `file` that describe() gave.
  virtual std::string recordedFile(const std::string &file) = 0;
  // Prints a warning at the function's declaration.
  virtual void warn(const llvm::Function &function, const std::string &text) = 0;
};

struct Compilation {
  Options options;
  // Null when only names are known.
  std::unique_ptr<SourceFacts> source;

  // The facts that pointcuts match, for any function or declaration.
  FunctionInfo describe(const llvm::GlobalValue &function, SourceTraits *traits = nullptr) const;
};

// For a destructor's symbol: '0' deletes, '1' is for a complete object and '2' for a base.
char destructorVariant(std::string_view symbol);

// Gives the target its signature, if the source has one for `declared`, and a frame.
void addFrame(const Compilation &compilation, const llvm::GlobalValue &declared, Target &target);

Selection selectFunctions(llvm::Module &module, const Compilation &compilation,
                          const Immediates &immediates);

// False for the targets that have no runtime.
bool isServed(const llvm::Triple &triple);

// How much of the optimisation pipeline follows the front end in this process.
enum class PipelineUse {
  Whole,
  // No pass runs, and a later process with the pass plugin finishes the work: -save-temps.
  Deferred,
  // No pass runs, and no later process will load the plugin.
  Never,
};

// Adds Weft to Clang's pipeline, in place of the name-only pass.
void registerWithSource(llvm::PassBuilder &builder, const std::shared_ptr<Compilation> &compilation,
                        PipelineUse use);

// True while the front end serves a compilation, so that the name-only pass stands back.
extern bool frontEndIsActive;

} // namespace weft

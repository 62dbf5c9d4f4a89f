// The Clang half of the plugin. It reads the options, and adds the pass with the source's facts.
#include "pass/clang/BodyEdits.h"
#include "pass/clang/DeclFacts.h"
#include "pass/clang/Diagnostics.h"
#include "pass/clang/LibraryParts.h"

#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Preprocessor.h>

namespace weft {
namespace {

using namespace clang;

void reportError(CompilerInstance &compiler, const char *text) {
  report(compiler.getDiagnostics(), DiagnosticsEngine::Error, text);
}

// OpenMP and SYCL can offload to the host's own CPU.
bool hasRuntime(const CompilerInstance &compiler) {
  const LangOptions &language = compiler.getLangOpts();
  return isServed(compiler.getTarget().getTriple()) && !language.CUDAIsDevice &&
         !language.OpenMPIsTargetDevice && !language.SYCLIsDevice;
}

bool generatesCode(const CompilerInstance &compiler) {
  using namespace frontend;
  return llvm::is_contained(
      {EmitAssembly, EmitBC, EmitLLVM, EmitLLVMOnly, EmitCodeGenOnly, EmitObj},
      compiler.getFrontendOpts().ProgramAction);
}

// Whatever writes the depfile takes a skipped #include as a dependency.
void addDependency(CompilerInstance &compiler, const std::string &path) {
  PPCallbacks *callbacks = compiler.getPreprocessor().getPPCallbacks();
  const OptionalFileEntryRef file = compiler.getFileManager().getOptionalFileRef(path);
  Token token;
  token.startToken();
  if (callbacks && file)
    callbacks->FileSkipped(*file, token, SrcMgr::C_User);
}

PipelineUse pipelineUse(const CodeGenOptions &codeGen) {
  if (!codeGen.DisableLLVMPasses)
    return PipelineUse::Whole;
  return codeGen.PassPlugins.empty() ? PipelineUse::Never : PipelineUse::Deferred;
}

// With passes disabled, Weft's only chance to run is the pass that writes IR out.
bool willWeave(const CompilerInstance &compiler) {
  const frontend::ActionKind action = compiler.getFrontendOpts().ProgramAction;
  return !compiler.getCodeGenOpts().DisableLLVMPasses || action == frontend::EmitBC ||
         action == frontend::EmitLLVM;
}

using ConsumerList = std::vector<std::unique_ptr<ASTConsumer>>;

// Lives as long as the compilation does.
struct ActiveFrontEnd final : MultiplexConsumer {
  explicit ActiveFrontEnd(ConsumerList consumers) : MultiplexConsumer(std::move(consumers)) {
    frontEndIsActive = true;
  }
  ~ActiveFrontEnd() override { frontEndIsActive = false; }
};

class WeftAction final : public PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance & /*compiler*/,
                 const std::vector<std::string> &flags) override {
    flags_ = flags;
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 StringRef /*file*/) override {
    const auto compilation = std::make_shared<Compilation>();
    ConsumerList consumers;
    if (Message error; !compilation->options.parse(flags_, error))
      reportError(compiler, error.text());
    else if (generatesCode(compiler))
      joinCompilation(compiler, compilation, consumers);
    return std::make_unique<ActiveFrontEnd>(std::move(consumers));
  }

  static void joinCompilation(CompilerInstance &compiler,
                              const std::shared_ptr<Compilation> &compilation,
                              ConsumerList &consumers) {
    Options &options = compilation->options;
    if (options.weaves() && !hasRuntime(compiler)) {
      report(compiler.getDiagnostics(), DiagnosticsEngine::Remark,
             "nothing is woven, since code for " + compiler.getTarget().getTriple().str() +
                 " cannot use the runtime");
      options.stopWeaving();
    }
    for (const std::string &path : options.rulesFiles)
      addDependency(compiler, path);
    CodeGenOptions &codeGen = compiler.getCodeGenOpts();
    const PipelineUse use = pipelineUse(codeGen);
    if (!options.weaves() && !options.controlsOptimiser() && use != PipelineUse::Deferred)
      return;

    if (use == PipelineUse::Never && !options.light.empty())
      return reportError(compiler, "light weaving comes after optimisation, which -save-temps "
                                   "leaves to another process; add -fpass-plugin= as well");
    if (options.weaves() && willWeave(compiler)) {
      // With aliases, an empty ~Derived becomes ~Base before any pass sees it.
      if (!options.light.isAll())
        codeGen.CXXCtorDtorAliases = false;
      if (options.weavesExactly() || !options.calls.empty()) {
        consumers.push_back(makeBodyEditor(compiler, options));
        consumers.push_back(makePartInstantiator(compiler));
      }
    }

    compilation->source = makeDeclFacts(compiler, options);
    codeGen.PassBuilderCallbacks.emplace_back([compilation, use](llvm::PassBuilder &builder) {
      registerWithSource(builder, compilation, use);
    });
  }

  std::vector<std::string> flags_;
};

const FrontendPluginRegistry::Add<WeftAction> Registration("weft", "weaves hooks into functions");

} // namespace
} // namespace weft

// The Clang half of the plugin. It reads the options, and adds the pass with the source's facts.
#include "pass/clang/DeclFacts.h"
#include "pass/clang/ThrowMarks.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Preprocessor.h>

namespace weft {
namespace {

using namespace clang;

void reportError(CompilerInstance &compiler, const char *text) {
  DiagnosticsEngine &diagnostics = compiler.getDiagnostics();
  diagnostics.Report(diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "weft: %0")) << text;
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
    const Options &options = compilation->options;
    for (const std::string &path : options.rulesFiles)
      addDependency(compiler, path);
    CodeGenOptions &codeGen = compiler.getCodeGenOpts();
    const PipelineUse use = pipelineUse(codeGen);
    if (!options.weaves() && !options.controlsOptimiser() && use != PipelineUse::Deferred)
      return;

    if (use == PipelineUse::Never && !options.light.empty())
      return reportError(compiler, "light weaving comes after optimisation, which -save-temps "
                                   "leaves to another process; add -fpass-plugin= as well");
    // Light weaving must leave the code as it is.
    if (options.weaves() && !options.light.isAll() && willWeave(compiler)) {
      // With aliases, an empty ~Derived becomes ~Base before any pass sees it.
      codeGen.CXXCtorDtorAliases = false;
      if (compiler.getLangOpts().CXXExceptions)
        consumers.push_back(makeThrowMarker());
    }

    compilation->source = makeDeclFacts(compiler);
    codeGen.PassBuilderCallbacks.emplace_back([compilation, use](llvm::PassBuilder &builder) {
      registerWithSource(builder, compilation, use);
    });
  }

  std::vector<std::string> flags_;
};

const FrontendPluginRegistry::Add<WeftAction> Registration("weft", "weaves hooks into functions");

} // namespace
} // namespace weft

#include "pass/clang/LibraryCalls.h"

#include "pass/Callees.h"
#include "pass/clang/Diagnostics.h"
#include "pass/clang/Synthesis.h"
#include "pass/clang/SystemHeaders.h"

#include <clang/Basic/Builtins.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>

namespace weft {
namespace {

using namespace clang;

// In LangOptions::NoBuiltinFuncs, this parts the user's names from Weft's.
constexpr const char *FirstOfOurs = "weft";

void warn(CompilerInstance &compiler, StringRef name, const Twine &reason, SourceLocation place) {
  report(compiler.getDiagnostics(), DiagnosticsEngine::Warning, cannotHook(name, reason), place);
}

class MacroWatcher final : public PPCallbacks {
public:
  MacroWatcher(CompilerInstance &compiler, const Options &options)
      : compiler_(compiler), options_(options) {}

private:
  // The macros of these headers are only quicker forms of functions that they also declare.
  void MacroDefined(const Token &name, const MacroDirective *macro) override {
    const StringRef header =
        llvm::sys::path::filename(compiler_.getSourceManager().getFilename(name.getLocation()));
    if ((header != "ctype.h" && header != "in.h") || !hidesSelected(name, *macro->getMacroInfo()))
      return;
    Preprocessor &preprocessor = compiler_.getPreprocessor();
    preprocessor.appendMacroDirective(name.getIdentifierInfo(),
                                      new (preprocessor.getPreprocessorAllocator())
                                          UndefMacroDirective(name.getLocation()));
  }

  void MacroExpands(const Token &name, const MacroDefinition &macro, SourceRange range,
                    const MacroArgs * /*arguments*/) override {
    const StringRef function = name.getIdentifierInfo()->getName();
    const auto isFortified = [&](const Token &token) {
      return token.getIdentifierInfo() &&
             token.getIdentifierInfo()->getName().ends_with(("__" + function + "_chk").str());
    };
    if (!isInSystemHeader(compiler_, range.getBegin()) &&
        hidesSelected(name, *macro.getMacroInfo()) &&
        llvm::none_of(macro.getMacroInfo()->tokens(), isFortified))
      warn(compiler_, function, "a system header makes it a macro; #undef it", range.getBegin());
  }

  bool hidesSelected(const Token &name, const MacroInfo &macro) const {
    const StringRef function = name.getIdentifierInfo()->getName();
    return isInSystemHeader(compiler_, macro.getDefinitionLoc()) &&
           options_.callsSelectsLibraryFunction(function) &&
           findLibraryFunction(compiler_.getASTContext(), function);
  }

  CompilerInstance &compiler_;
  const Options &options_;
};

// Libraries need not define the others.
bool hasDefinition(const Builtin::Context &builtins, unsigned id, StringRef name) {
  return builtins.isPredefinedLibFunction(id) && !builtins.isInStdNamespace(id) &&
         !builtins.isReturnsTwice(id) && !name.starts_with("__") && !name.starts_with("va_") &&
         name != "alloca";
}

} // namespace

FunctionDecl *findLibraryFunction(ASTContext &context, StringRef name) {
  for (NamedDecl *decl : context.getTranslationUnitDecl()->lookup(&context.Idents.get(name)))
    if (auto *function = dyn_cast<FunctionDecl>(decl); function && function->isExternC())
      return function;
  return nullptr;
}

LibraryCalls::LibraryCalls(CompilerInstance &compiler, const Options &options)
    : compiler_(compiler), options_(options), hasStarted_(options.calls.empty()) {
  if (!options.calls.empty() && !options.callsIsSweeping())
    compiler.getPreprocessor().addPPCallbacks(std::make_unique<MacroWatcher>(compiler, options));
}

void LibraryCalls::callBuiltinsByName() {
  if (std::exchange(hasStarted_, true))
    return;
  const Builtin::Context &builtins = compiler_.getASTContext().BuiltinInfo;
  std::vector<std::string> &names = compiler_.getLangOpts().NoBuiltinFuncs;
  names.emplace_back(FirstOfOurs);
  for (unsigned id = Builtin::NotBuiltin + 1; id < Builtin::FirstTSBuiltin; ++id) {
    const std::string name(builtins.getName(id));
    // A program that only uses fabs need not be linked with libm.
    if (hasDefinition(builtins, id, name) && options_.callsSelectsLibraryFunction(name) &&
        !(options_.callsIsSweeping() && builtins.isConst(id)) && builtins_.insert(name).second)
      names.push_back(name);
  }
}

bool LibraryCalls::isCalledByName(const FunctionDecl &builtin) const {
  return builtin.getIdentifier() && builtins_.contains(builtin.getName());
}

void LibraryCalls::edit(CallExpr &call, const FunctionDecl &caller) {
  const FunctionDecl *builtin = call.getDirectCallee();
  if (options_.calls.empty() || options_.callsIsSweeping() || !builtin ||
      builtin->getBuiltinID() == 0 || !builtin->getIdentifier() || isCalledByName(*builtin))
    return;
  StringRef name = builtin->getName();
  const bool hasPrefix = name.consume_front("__builtin_");
  if (!options_.callsSelectsLibraryFunction(name))
    return;
  ASTContext &context = compiler_.getASTContext();
  const SourceLocation place = call.getBeginLoc();
  if (!hasPrefix || !builtins_.contains(name)) {
    if (!context.BuiltinInfo.isReturnsTwice(builtin->getBuiltinID()) && !name.starts_with("__"))
      warn(compiler_, name, "the compiler itself provides it", place);
  } else if (caller.isConstexpr()) {
    warn(compiler_, name, "a constexpr function calls it as a builtin", place);
  } else {
    FunctionDecl *function = findLibraryFunction(context, name);
    if (function &&
        context.hasSameFunctionTypeIgnoringExceptionSpec(function->getType(), builtin->getType()))
      call.setCallee(addressOf(*function, place));
    else
      warn(compiler_, name, "this file does not declare it; include its header", place);
  }
}

void restoreBuiltins(llvm::Module &module, const CompilerInstance &compiler) {
  const ArrayRef<std::string> all = compiler.getLangOpts().NoBuiltinFuncs;
  const ArrayRef<std::string> ours(llvm::find(all, FirstOfOurs), all.end());
  llvm::AttributeMask attributes;
  llvm::SmallPtrSet<const llvm::Value *, 8> functions;
  for (const std::string &name : ours) {
    if (llvm::is_contained(all.drop_back(ours.size()), name))
      continue;
    attributes.addAttribute("no-builtin-" + name);
    if (llvm::Function *function = module.getFunction(name);
        function && !compiler.getLangOpts().NoBuiltin)
      functions.insert(function);
  }
  if (ours.empty())
    return;
  for (llvm::Function &function : module) {
    function.removeFnAttrs(attributes);
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (auto *call = dyn_cast<llvm::CallBase>(&instruction)) {
        call->removeFnAttrs(attributes);
        if (functions.contains(call->getCalledOperand()))
          call->removeFnAttr(llvm::Attribute::NoBuiltin);
      }
  }
}

} // namespace weft

#include "pass/optimiser/BackEnd.h"

#include "pass/Compat.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/OptBisect.h>
#include <llvm/Pass.h>
#include <llvm/PassInfo.h>
#include <llvm/Target/TargetMachine.h>

namespace weft {
namespace {

using llvm::StringRef;

// Some passes have only a description, from which this makes a name that is easy to type.
std::string nameOf(const llvm::Pass &pass) {
  if (const llvm::PassInfo *info = llvm::Pass::lookupPassInfo(pass.getPassID()))
    return info->getPassArgument().str();
  std::string name = pass.getPassName().lower();
  std::ranges::replace_if(name, [](char character) { return !llvm::isAlnum(character); }, '-');
  return name;
}

// Lets `adding` see each pass, and add others around it, as the target builds its pipeline.
class Pipeline : public llvm::legacy::PassManager {
public:
  using Hook = llvm::function_ref<void(Pipeline &, llvm::Pass *)>;

  Pipeline(llvm::TargetMachine &machine, llvm::raw_pwrite_stream &out, Hook adding)
      : adding_(adding) {
    append(llvm::createTargetTransformInfoWrapperPass(machine.getTargetIRAnalysis()));
    machine.addPassesToEmitFile(*this, out, nullptr, llvm::CodeGenFileType::AssemblyFile);
  }

  void add(llvm::Pass *pass) override { adding_(*this, pass); }
  void append(llvm::Pass *pass) { PassManager::add(pass); }

private:
  Hook adding_;
};

// LLVM 19 cannot skip this pass, and 22 crashes on the lifetime markers that are then left behind.
// So it is left out by taking its input away, just before instruction selection.
constexpr StringRef StackColoring = "stack-coloring";

void eraseLifetimes(llvm::Function &function) {
  for (llvm::BasicBlock &block : function)
    for (llvm::Instruction &instruction : llvm::make_early_inc_range(block))
      if (instruction.isLifetimeStartOrEnd())
        instruction.eraseFromParent();
}

class Gate : public llvm::OptPassGate {
public:
  Gate(llvm::Module &module, llvm::StringMap<std::string> names, PassQuestion mayRun)
      : module_(module), next_(module.getContext().getOptPassGate()), names_(std::move(names)),
        mayRun_(std::move(mayRun)) {
    module.getContext().setOptPassGate(*this);
  }

  bool isEnabled() const override { return true; }

  bool shouldRunPass(StringRef description, StringRef code) WEFT_PASS_GATE_CONST override {
    // That is LLVM's own -opt-bisect-limit.
    if (next_.isEnabled() && !next_.shouldRunPass(description, code))
      return false;
    const auto found = names_.find(description);
    const StringRef pass = found == names_.end() ? description : StringRef(found->second);
    if (code.consume_front("function (") && code.consume_back(")"))
      enter(module_.getFunction(code));
    else if (!code.starts_with("loop"))
      return true;
    else if (!current_ || selected_)
      enter(nextDefinition());
    if (!current_ || pass == StackColoring)
      return true;
    const bool runs = mayRun_(pass, current_->getName());
    if (pass.ends_with("-isel") && !std::exchange(selected_, true) &&
        !mayRun_(StackColoring, current_->getName()))
      eraseLifetimes(*current_);
    return runs;
  }

private:
  void enter(llvm::Function *function) const {
    if (std::exchange(current_, function) != function)
      selected_ = false;
  }

  // A loop pass does not say whose loop it has. Functions go through the back end in order, and loop
  // passes come before instruction selection, so one that comes after it has the next function.
  llvm::Function *nextDefinition() const {
    auto function = current_ ? std::next(current_->getIterator()) : module_.begin();
    while (function != module_.end() && function->isDeclarationForLinker())
      ++function;
    return function == module_.end() ? nullptr : &*function;
  }

  llvm::Module &module_;
  llvm::OptPassGate &next_;
  llvm::StringMap<std::string> names_;
  PassQuestion mayRun_;
  mutable llvm::Function *current_ = nullptr;
  mutable bool selected_ = false;
};

void addAsItIs(Pipeline &pipeline, llvm::Pass *pass) { pipeline.append(pass); }

} // namespace

BackEnd::BackEnd(llvm::TargetMachine &machine) : machine_(machine) {
  llvm::raw_null_ostream nowhere;
  const Pipeline passes(machine, nowhere, [&](Pipeline &pipeline, llvm::Pass *pass) {
    if (!pass->getAsImmutablePass())
      names_[pass->getPassName()] = nameOf(*pass);
    pipeline.append(pass);
  });
}

std::vector<std::string> BackEnd::passNames() const {
  std::vector<std::string> names;
  for (const auto &entry : names_)
    names.push_back(entry.second);
  return names;
}

void BackEnd::gate(llvm::Module &module, PassQuestion mayRun) const {
  // A context does not own its gate, and nothing tells a plugin when code generation has ended.
  static std::vector<std::unique_ptr<Gate>> gates;
  gates.push_back(std::make_unique<Gate>(module, names_, std::move(mayRun)));
}

std::string BackEnd::assembly(const Excerpt &excerpt, PassQuestion mayRun) const {
  Gate gate(excerpt.module(), names_, std::move(mayRun));
  llvm::SmallString<0> text;
  llvm::raw_svector_ostream out(text);
  Pipeline(machine_, out, addAsItIs).run(excerpt.module());
  return std::string(text);
}

std::pair<std::string, std::string> BackEnd::codeAround(const Excerpt &excerpt, StringRef name,
                                                        const PassQuestion &mayRun) const {
  // Every run of the pass prints to one text, so the gate notes where the wanted one is.
  const std::string banner = "*** " + name.str() + " ***";
  std::string dumps;
  llvm::raw_string_ostream dumpStream(dumps);
  std::size_t position = 0;
  Gate gate(excerpt.module(), names_, [&](StringRef pass, StringRef symbol) {
    const bool runs = mayRun(pass, symbol);
    if (runs && pass == name)
      position = dumps.size();
    return runs;
  });
  llvm::raw_null_ostream nowhere;
  Pipeline(machine_, nowhere, [&](Pipeline &pipeline, llvm::Pass *pass) {
    if (nameOf(*pass) != name)
      return pipeline.append(pass);
    for (llvm::Pass *each : {pass->createPrinterPass(dumpStream, banner), pass,
                             pass->createPrinterPass(dumpStream, banner)})
      pipeline.append(each);
  }).run(excerpt.module());

  // Dumps come in pairs, after whatever precedes the first banner.
  llvm::SmallVector<StringRef> pieces;
  StringRef(dumps).split(pieces, banner);
  const std::size_t before = StringRef(dumps).take_front(position).count(banner) | 1;
  const auto body = [&](std::size_t index) {
    return index < pieces.size() ? pieces[index].split('\n').second.rtrim("# ").str() : "";
  };
  return {body(before), body(before + 1)};
}

std::string BackEnd::llcFlags() const {
  return "-O" + std::to_string(static_cast<int>(machine_.getOptLevel())) +
         (machine_.isPositionIndependent() ? " -relocation-model=pic" : "");
}

} // namespace weft

#include "pass/optimiser/Snapshot.h"

#include "pass/Compat.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace weft {
namespace {

using llvm::StringRef;

// An alias or an ifunc may not point to a declaration, so it becomes one itself.
void replaceWithDeclaration(llvm::GlobalValue &value) {
  llvm::Module &module = *value.getParent();
  constexpr auto External = llvm::GlobalValue::ExternalLinkage;
  llvm::GlobalValue *declaration = nullptr;
  if (auto *type = llvm::dyn_cast<llvm::FunctionType>(value.getValueType()))
    declaration = llvm::Function::Create(type, External, value.getAddressSpace(), "", &module);
  else
    declaration = new llvm::GlobalVariable(module, value.getValueType(), false, External, nullptr,
                                           "", nullptr, value.getThreadLocalMode());
  declaration->setVisibility(value.getVisibility());
  declaration->setDSOLocal(value.isDSOLocal());
  declaration->takeName(&value);
  value.replaceAllUsesWith(declaration);
  value.eraseFromParent();
}

void eraseUnused(llvm::Module &module) {
  for (bool erased = true; std::exchange(erased, false);) {
    for (llvm::GlobalObject &object : llvm::make_early_inc_range(module.global_objects())) {
      object.removeDeadConstantUsers();
      if (object.use_empty() && (object.isDeclaration() || !llvm::isa<llvm::Function>(object))) {
        object.eraseFromParent();
        erased = true;
      }
    }
  }
}

// The bits that hold an instruction's alignment, predicate, ordering and the like.
struct PackedFields : llvm::Value {
  static unsigned of(const llvm::Value &value) {
    return (value.*&PackedFields::getSubclassDataFromValue)();
  }
};

} // namespace

Snapshot::Snapshot(const llvm::Module &module) {
  llvm::raw_string_ostream out(bitcode_);
  // Passes walk use lists, so their order can change the code.
  llvm::WriteBitcodeToFile(module, out, /*ShouldPreserveUseListOrder=*/true);
}

Excerpt::Excerpt(const Snapshot &snapshot) : context_(std::make_unique<llvm::LLVMContext>()) {
  // The real compilation reports whatever there is to report.
  context_->setDiagnosticHandlerCallBack([](auto...) {});
  module_ = llvm::cantFail(llvm::parseBitcodeFile({snapshot.bitcode(), "excerpt"}, *context_));
  llvm::StripDebugInfo(*module_);
}

Excerpt::Excerpt(const Snapshot &snapshot, SymbolFilter chosen) : Excerpt(snapshot) {
  module_->setModuleInlineAsm("");
  for (llvm::GlobalAlias &alias : llvm::make_early_inc_range(module_->aliases()))
    replaceWithDeclaration(alias);
  for (llvm::GlobalIFunc &ifunc : llvm::make_early_inc_range(module_->ifuncs()))
    replaceWithDeclaration(ifunc);
  for (llvm::Function &function : *module_) {
    if (!function.isDeclaration() && !chosen(function.getName())) {
      function.deleteBody();
      function.setComdat(nullptr);
    }
  }
  eraseUnused(*module_);
}

Excerpt::~Excerpt() = default;

std::string Excerpt::text() const {
  std::string text;
  llvm::raw_string_ostream out(text);
  module_->print(out, nullptr);
  return text;
}

std::size_t fingerprint(const llvm::Function &function) {
  llvm::hash_code hash =
      llvm::hash_combine(&function, function.getAttributes().getRawPointer(), function.getLinkage(),
                         function.getUnnamedAddr(), function.getCallingConv());
  const auto add = [&](const auto &...parts) { hash = llvm::hash_combine(hash, parts...); };
  llvm::SmallVector<std::pair<unsigned, llvm::MDNode *>> attachments;
  for (const llvm::BasicBlock &block : function) {
    for (const llvm::Instruction &instruction : block) {
      add(&block, &instruction, instruction.getOpcode(), instruction.getType(),
          instruction.getRawSubclassOptionalData(), PackedFields::of(instruction));
      for (const llvm::Value *operand : instruction.operand_values())
        add(operand);
      if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
        add(call->getAttributes().getRawPointer());
      for (const auto &record : debugRecords(instruction))
        add(&record);
      instruction.getAllMetadata(attachments);
      for (const auto &attachment : attachments)
        add(attachment);
    }
  }
  return hash;
}

std::string irText(const llvm::Function &function) {
  std::string text;
  llvm::raw_string_ostream out(text);
  function.print(out);
  return text;
}

std::string comparableText(StringRef ir) {
  std::string text;
  for (StringRef line : llvm::split(ir, '\n')) {
    for (line = line.split("; preds = ").first; !line.empty();) {
      text += line.front();
      line = line.drop_front();
      if (text.back() == '!' || text.back() == '#')
        line = line.drop_while(llvm::isDigit);
    }
    text += '\n';
  }
  return text;
}

} // namespace weft

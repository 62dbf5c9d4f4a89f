#include "pass/weave/Sites.h"

#include "pass/weave/Emit.h"
#include "pass/weave/Exceptions.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace weft {
namespace {

// Before every constructor of the program's, and after every destructor.
constexpr int OutermostPriority = 0;

GlobalVariable *addVariable(Module &module, Type *type, Align alignment, const Twine &name) {
  auto *variable = new GlobalVariable(module, type, /*isConstant=*/true,
                                      GlobalValue::PrivateLinkage, nullptr, name);
  variable->setAlignment(alignment);
  // Sites hold 32-bit distances, so all this must stay out of the sections for large data.
  if (module.getCodeModel().value_or(CodeModel::Small) > CodeModel::Kernel)
    variable->setCodeModel(CodeModel::Small);
  GlobalValue::SanitizerMetadata noRedZones;
  noRedZones.NoAddress = noRedZones.NoHWAddress = true;
  variable->setSanitizerMetadata(noRedZones);
  return variable;
}

// Object files may share a site only if their gates fill the frame as it says.
std::string sharedName(const FunctionInfo &info) {
  const std::string contract = info.signature + utostr(info.flags);
  return info.symbol + "." + utohexstr(static_cast<std::uint32_t>(xxh3_64bits(contract)));
}

void share(const SiteGlobals &globals) {
  shareWithinBinary(*globals.site, /*mustDropCopies=*/true);
  globals.state->setLinkage(globals.site->getLinkage());
  globals.state->setVisibility(globals.site->getVisibility());
  globals.state->setComdat(globals.site->getComdat());
}

// So that the linker can drop this site and keep its neighbours.
void giveOwnSection(GlobalVariable &site) {
  site.setLinkage(GlobalValue::InternalLinkage);
  Comdat *group = site.getParent()->getOrInsertComdat(site.getName());
  group->setSelectionKind(Comdat::NoDeduplicate);
  site.setComdat(group);
}

Constant *sectionBound(Module &module, StringRef prefix) {
  // Weak, since the linker may have dropped every site.
  auto *bound = new GlobalVariable(module, Type::getInt8Ty(module.getContext()), true,
                                   GlobalValue::ExternalWeakLinkage, nullptr, prefix + SiteSection);
  bound->setVisibility(GlobalValue::HiddenVisibility);
  return bound;
}

Function *addHookCaller(Module &module, StringRef name, StringRef hook,
                        ArrayRef<Value *> arguments) {
  IRBuilder<> builder(module.getContext());
  Function *function =
      Function::createWithDefaultAttr(FunctionType::get(builder.getVoidTy(), false),
                                      GlobalValue::ExternalLinkage, 0, name, &module);
  shareWithinBinary(*function, /*mustDropCopies=*/true);
  markAsScaffolding(*function);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", function));
  callHook(builder, hook, arguments);
  builder.CreateRetVoid();
  return function;
}

// The destructor itself may be in another binary, at a distance that no site can hold.
Function *callerOfDestructor(Function &destructor) {
  Module &module = *destructor.getParent();
  const std::string name = ("__weft_destroy." + destructor.getName()).str();
  if (Function *known = module.getFunction(name))
    return known;
  IRBuilder<> builder(module.getContext());
  Function *caller = Function::createWithDefaultAttr(
      FunctionType::get(builder.getVoidTy(), builder.getPtrTy(), false),
      GlobalValue::InternalLinkage, 0, name, &module);
  if (!destructor.hasLocalLinkage())
    shareWithinBinary(*caller);
  markAsScaffolding(*caller);
  markAsCalledByRuntime(*caller);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", caller));
  builder.CreateCall(&destructor, caller->getArg(0))->setCallingConv(destructor.getCallingConv());
  builder.CreateRetVoid();
  return caller;
}

} // namespace

Constant *distance(GlobalValue &origin, std::int64_t offset, Constant *target) {
  LLVMContext &context = origin.getContext();
  Type *address = origin.getParent()->getDataLayout().getIntPtrType(context);
  Constant *between = ConstantExpr::getSub(ConstantExpr::getPtrToInt(target, address),
                                           ConstantExpr::getPtrToInt(&origin, address));
  return ConstantExpr::getTruncOrBitCast(
      ConstantExpr::getSub(between, ConstantInt::getSigned(address, offset)),
      Type::getInt32Ty(context));
}

// Linkers merge equal texts from all object files.
Constant *SiteWriter::text(StringRef value) {
  Constant *&known = texts_[value];
  if (!known) {
    Constant *bytes = ConstantDataArray::getString(module_.getContext(), value);
    GlobalVariable *variable = addVariable(module_, bytes->getType(), Align(1), "__weft_text");
    variable->setInitializer(bytes);
    variable->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
    known = variable;
  }
  return known;
}

SiteGlobals SiteWriter::add(const Twine &name, const FunctionInfo &info, const MachineGate *gate,
                            Function *resultDestructor) {
  LLVMContext &context = module_.getContext();
  auto *stateType = ArrayType::get(Type::getInt8Ty(context),
                                   info.signature.empty() ? SmallStateBytes : SiteStateBytes);
  GlobalVariable *state = addVariable(module_, stateType, Align(8), StatePrefix + name);
  state->setConstant(false);
  state->setExternallyInitialized(true);
  state->setInitializer(Constant::getNullValue(stateType));

  IntegerType *field = Type::getInt32Ty(context);
  auto *siteType = ArrayType::get(field, sizeof(Site) / sizeof(Relative));
  GlobalVariable *site = addVariable(module_, siteType, Align::Of<Site>(), "__weft_site." + name);
  site->setSection(SiteSection);

  SmallVector<Constant *, 16> fields;
  const auto addRelative = [&](Constant *target, std::int64_t beyond = 0) {
    const auto offset = static_cast<std::int64_t>(fields.size() * sizeof(Relative));
    fields.push_back(distance(*site, offset - beyond, target));
  };
  addRelative(state);
  const FunctionFacts facts = info.facts();
  for (const auto member : FunctionTexts)
    addRelative(text(facts.*member));
  fields.push_back(ConstantInt::get(field, info.line));
  fields.push_back(ConstantInt::get(field, info.flags));
  if (gate) {
    addRelative(gate->function, gate->offset);
    // Every CPU with machine gates is little-endian.
    fields.push_back(ConstantInt::get(field, support::endian::read32le(&gate->shape)));
  }
  fields.resize(offsetof(Site, destroyResult) / sizeof(Relative), ConstantInt::get(field, 0));
  if (resultDestructor)
    addRelative(callerOfDestructor(*resultDestructor));
  fields.resize(siteType->getNumElements(), ConstantInt::get(field, 0));
  site->setInitializer(ConstantArray::get(siteType, fields));
  return {site, state};
}

SiteGlobals SiteWriter::addForInlinedGates(const Function &function, const FunctionInfo &info,
                                           Function *resultDestructor) {
  // Only an inline function has copies. A weak function's rival is another, with other facts.
  const bool isUnique = !function.isDeclarationForLinker() && !function.hasLinkOnceODRLinkage() &&
                        !function.hasWeakODRLinkage();
  if (!isUnique) {
    const SiteGlobals globals = add(sharedName(info), info, nullptr, resultDestructor);
    share(globals);
    return globals;
  }
  const SiteGlobals globals = add(info.symbol, info, nullptr, resultDestructor);
  giveOwnSection(*globals.site);
  return globals;
}

SiteGlobals SiteWriter::addForThisCopy(Function &function, const FunctionInfo &info,
                                       const MachineGate *gate) {
  const SiteGlobals globals = add(info.symbol, info, gate);
  if (function.hasComdat())
    globals.site->setComdat(function.getComdat());
  else
    giveOwnSection(*globals.site);
  globals.state->setComdat(function.getComdat());
  labelWithSite(function, *globals.site);
  return globals;
}

void SiteWriter::addUnwovenCopies(ArrayRef<Target> targets) {
  SmallVector<GlobalValue *> notes;
  for (const Target &target : targets) {
    const SiteGlobals globals = add(sharedName(target.info), target.info, nullptr);
    share(globals);
    notes.push_back(globals.site);
  }
  if (!notes.empty())
    appendToUsed(module_, notes);
}

void SiteWriter::registerBinary() {
  Constant *version = ConstantInt::get(Type::getInt32Ty(module_.getContext()), WeaveVersion);
  Constant *begin = sectionBound(module_, "__start_");
  Constant *end = sectionBound(module_, "__stop_");
  // With a common name, one object's copy would hide the version of all others.
  Function *load =
      addHookCaller(module_, WEFT_VERSIONED("__weft_load"), hook::AddBinary, {version, begin, end});
  Function *unload =
      addHookCaller(module_, WEFT_VERSIONED("__weft_unload"), hook::RemoveBinary, {begin});
  appendToGlobalCtors(module_, load, OutermostPriority, load);
  appendToGlobalDtors(module_, unload, OutermostPriority, unload);
}

} // namespace weft

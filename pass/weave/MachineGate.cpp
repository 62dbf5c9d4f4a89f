#include "pass/weave/MachineGate.h"

#include "pass/Compat.h"
#include "pass/weave/Emit.h"
#include "pass/weave/Passing.h"
#include "pass/weave/Survey.h"
#include "pass/weave/Twins.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/TargetParser/Triple.h>

#include <bit>

using namespace llvm;

namespace weft {
namespace {

// Compilers start functions at a multiple of this, and a stub must not undo that.
constexpr std::uint64_t UsualAlignment = 16;
// What -fsanitize=function puts between prefix data and the entry.
constexpr unsigned FunctionTypeBytes = 8;
constexpr int LinkBytes = sizeof(Relative);

// Machine code that starts `start` bytes from a function's entry.
class Code {
public:
  Code(Function &function, int start) : function_(function), next_(start) {}

  int next() const { return next_; }

  void addBytes(ArrayRef<std::uint8_t> bytes) {
    pieces_.push_back(ConstantDataArray::get(function_.getContext(), bytes));
    next_ += static_cast<int>(bytes.size());
  }
  void addWord(std::uint32_t word) {
    pieces_.push_back(ConstantInt::get(Type::getInt32Ty(function_.getContext()), word));
    next_ += 4;
  }
  // From the place `origin` bytes after the start of this field.
  void addDistance(Constant *target, int origin) {
    pieces_.push_back(distance(function_, next_ + origin, target));
    next_ += 4;
  }

  Constant *finish() const { return ConstantStruct::getAnon(pieces_, /*Packed=*/true); }

private:
  Function &function_;
  int next_;
  SmallVector<Constant *> pieces_;
};

// `stub` is where the stub starts. runtime/platform/Patching.cpp knows the NOPs too.
struct Machine {
  PassingRules passing;
  unsigned gateAlignment, nopBytes, testBytes;
  // A stub is longer by the second number if its gate is a test.
  unsigned stubBytes, stubBytesForTest;
  std::uint8_t trapByte;
  std::array<std::uint8_t, 4> branchTarget;
  bool (*checksBranchTargets)(const Function &);
  void (*addStub)(Code &, Constant *entry, Constant *testedState);
  void (*addNop)(Code &);
  void (*addTest)(Code &, Constant *state, int stub);

  // Pieces of assembly for entries, in which operand 0 is the twin.
  const char *twinConstraint;
  const char *startLight;
  const char *startExact;
  const char *goToTwin;
  const char *goToTrampoline; // a format, which is given the CallShape and the trampoline's name
};

constexpr Machine X86{
    .passing = {.arguments = {6, 8}, .results = {2, 2}, .resultAddressIsArgument = true},
    .gateAlignment = 2,
    .nopBytes = 2,
    .testBytes = 9,
    .stubBytes = 12,
    .stubBytesForTest = 0,
    .trapByte = 0xCC,
    .branchTarget = {0xF3, 0x0F, 0x1E, 0xFA}, // endbr64
    .checksBranchTargets =
        [](const Function &function) {
          return function.getParent()->getModuleFlag("cf-protection-branch") != nullptr;
        },
    .addStub =
        [](Code &code, Constant *entry, Constant * /*testedState*/) {
          code.addBytes({0x4C, 0x8D, 0x15}); // lea link(%rip), %r10
          code.addWord(-(LinkBytes + 7));
          code.addBytes({0xE9}); // jmp entry
          code.addDistance(entry, 4);
        },
    .addNop = [](Code &code) { code.addBytes({0x66, 0x90}); },
    .addTest =
        [](Code &code, Constant *state, int stub) {
          code.addBytes({0x80, 0x3D}); // cmpb $GateNeedsFrame, state(%rip)
          code.addDistance(state, 5);
          code.addBytes({GateNeedsFrame});
          code.addBytes({0x73, static_cast<std::uint8_t>(stub - code.next() - 2)}); // jae stub
        },
    .twinConstraint = "X",
    .startLight = "xor %r11d, %r11d\n",
    // The flags are still the gate's, and r10 is the register for `nest`.
    .startExact = "je ${0:P}\nlea ${0:P}(%rip), %r11\n",
    .goToTwin = "jmp ${0:P}",
    .goToTrampoline = "mov $${0}, %eax\njmp *{1}@GOTPCREL(%rip)"};

// AArch64 has no relocation that data can put into an instruction, so its stub ends in words that
// hold the distances to the entry and to the state.
constexpr int ArmEntryWord = 16;
constexpr int ArmStateWord = ArmEntryWord + 4;

std::uint32_t armDisplacement(const Code &code, int target) {
  return (static_cast<std::uint32_t>(target - code.next()) >> 2 & 0x7FFFF) << 5;
}

constexpr Machine Arm{
    .passing = {.arguments = {8, 8}, .results = {2, 4}, .resultAddressIsArgument = false},
    .gateAlignment = 4,
    .nopBytes = 4,
    .testBytes = 16,
    .stubBytes = ArmStateWord,
    .stubBytesForTest = 4,
    .trapByte = 0,
    .branchTarget = {0x5F, 0x24, 0x03, 0xD5}, // bti c
    .checksBranchTargets = [](const Function &function) { return enforcesBranchTargets(function); },
    .addStub =
        [](Code &code, Constant *entry, Constant *testedState) {
          const int stub = code.next();
          code.addWord(0x10000009 | armDisplacement(code, stub - LinkBytes));    // adr x9, link
          code.addWord(0x98000010 | armDisplacement(code, stub + ArmEntryWord)); // ldrsw x16, word
          code.addWord(0x8B100130);                                              // add x16, x9, x16
          code.addWord(0xD61F0200);                                              // br x16
          code.addDistance(entry, -(LinkBytes + ArmEntryWord));
          if (testedState)
            code.addDistance(testedState, 0);
        },
    .addNop = [](Code &code) { code.addWord(0xD503201F); },
    .addTest =
        [](Code &code, Constant * /*state*/, int stub) {
          code.addWord(0x10000011 | armDisplacement(code, stub + ArmStateWord)); // adr x17, word
          code.addWord(0x98000010 | armDisplacement(code, stub + ArmStateWord)); // ldrsw x16, word
          code.addWord(0x38706A30);                               // ldrb w16, [x17, x16]
          code.addWord(0x35000010 | armDisplacement(code, stub)); // cbnz w16, stub
        },
    .twinConstraint = "S",
    .startLight = "hint #34\nmov x10, #0\n",
    .startExact = "hint #34\nmov " WEFT_ARM_NEST_REGISTER ", x9\n"
                  "adrp x10, $0\nadd x10, x10, :lo12:$0\n",
    .goToTwin = "hint #34\nmov " WEFT_ARM_NEST_REGISTER ", x9\nb $0",
    .goToTrampoline = "mov w11, #{0} & 0xffff\nmovk w11, #{0} >> 16, lsl #16\n"
                      "adrp x16, :got:{1}\nldr x16, [x16, :got_lo12:{1}]\nbr x16"};

// Other tools have their own plans for the bytes around the entry.
bool entryIsFree(const Function &function) {
  // A program may take the start of a section of its own for a function's.
  if (function.hasSection() && !function.getSection().starts_with(".text"))
    return false;
  return !function.hasPrefixData() && !function.hasPrologueData() &&
         !function.hasMetadata(LLVMContext::MD_kcfi_type) &&
         !function.hasFnAttribute("split-stack") &&
         !function.hasFnAttribute("patchable-function-entry") &&
         !function.hasFnAttribute("patchable-function-prefix");
}

bool hasFlag(const Module &module, StringRef name, std::uint64_t value) {
  const auto *flag = mdconst::extract_or_null<ConstantInt>(module.getModuleFlag(name));
  return flag && flag->getZExtValue() == value;
}

// For CFI and whole-program vtables, ThinLTO copies vtables, and those of their functions that touch
// no memory, to a second module. It declares there whatever they refer to, and crashes on a
// declaration's prefix data.
bool mayBeDeclaredInSplitModule(const Function &function) {
  const Module &module = *function.getParent();
  return hasFlag(module, "EnableSplitLTOUnit", 1) && !hasFlag(module, "ThinLTO", 0) &&
         (function.hasAddressTaken() || function.onlyAccessesArgMemory());
}

// Null if the function cannot have a gate in machine code.
const Machine *machineFor(const Function &function) {
  const Module &module = *function.getParent();
  const Triple triple(module.getTargetTriple());
  // With a type, CFI may move the function's name to a jump table in another section.
  if (module.getDataLayout().getPointerSize() != 8 || !triple.isOSBinFormatELF() ||
      !entryIsFree(function) || !hasUsualConvention(function) ||
      mayBeDeclaredInSplitModule(function) ||
      (function.hasMetadata(LLVMContext::MD_type) && module.getModuleFlag("EnableSplitLTOUnit")))
    return nullptr;
  if (triple.getArch() == Triple::x86_64)
    return &X86;
  return triple.getArch() == Triple::aarch64 ? &Arm : nullptr;
}

// A function of nothing but this assembly, for all stubs that need the same.
Function *entryFor(Module &module, const Machine &machine, const Twine &name,
                   const std::string &assembly, Function *twin) {
  const std::string fullName = name.str();
  if (Function *known = module.getFunction(fullName))
    return known;
  IRBuilder<> builder(module.getContext());
  Function *entry = Function::Create(FunctionType::get(builder.getVoidTy(), false),
                                     GlobalValue::ExternalLinkage, fullName, module);
  shareWithinBinary(*entry);
  markAsScaffolding(*entry);
  entry->addFnAttr(Attribute::Naked);
  entry->addFnAttr(Attribute::OptimizeForSize);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", entry));
  const SmallVector<Value *, 1> operands(twin ? 1 : 0, twin);
  const SmallVector<Type *, 1> types(operands.size(), builder.getPtrTy());
  builder.CreateCall(InlineAsm::get(FunctionType::get(builder.getVoidTy(), types, false), assembly,
                                    twin ? machine.twinConstraint : "", /*hasSideEffects=*/true),
                     operands);
  builder.CreateUnreachable();
  return entry;
}

// gdb takes a prologue's end from the line table only if the producer starts with "clang ", and
// Debian's does not. Otherwise it reads the code, and `step` stops at the gate and then gets lost.
void tellDebuggerOfClang(const Function &function) {
  const DISubprogram *scope = function.getSubprogram();
  DICompileUnit *unit = scope ? scope->getUnit() : nullptr;
  if (!unit || unit->getProducer().starts_with("clang ") || !unit->getProducer().contains("clang "))
    return;
  const auto *producer = find(unit->operands(), unit->getRawProducer());
  unit->replaceOperandWith(
      producer - unit->op_begin(),
      MDString::get(function.getContext(), ("clang with Weft: " + unit->getProducer()).str()));
}

// Lays out one function's gate and stub. Places count from the function's entry.
class GateWriter {
public:
  GateWriter(Function &function, const Machine &machine, bool isPatched)
      : function_(function), machine_(machine), isPatched_(isPatched),
        stubBytes_(machine.stubBytes + (isPatched ? 0 : machine.stubBytesForTest)),
        stub_(-static_cast<int>(stubBytes_ + (function.hasMetadata(LLVMContext::MD_func_sanitize)
                                                  ? FunctionTypeBytes
                                                  : 0))),
        gate_(machine.checksBranchTargets(function) ? machine.branchTarget.size() : 0) {}

  MachineGate describe() const {
    return {addressOfThisCopy(function_),
            gate_,
            {.stubDistance = static_cast<std::uint8_t>(gate_ - stub_), .isPatched = isPatched_}};
  }

  std::uint8_t bodyDistance() const {
    return LinkBytes - stub_ + gate_ + (isPatched_ ? machine_.nopBytes : machine_.testBytes);
  }

  // Through the trampoline, which passes the calls that need a frame on to `twin`.
  Function *entryOfTrampoline(unsigned stackWords, std::uint16_t tailChain, Function *twin) const {
    const auto shape = std::bit_cast<std::uint32_t>(
        CallShape{tailChain, static_cast<std::uint8_t>(stackWords), bodyDistance()});
    const std::string name = twin ? (twin->getName() + "_entry").str()
                                  : WEFT_VERSIONED("__weft_entry") "_" + utohexstr(shape);
    return entryFor(*function_.getParent(), machine_, name,
                    (twin ? machine_.startExact : machine_.startLight) +
                        formatv(machine_.goToTrampoline, shape, hook::Trampoline).str(),
                    twin);
  }

  Function *entryOfTwin(Function &twin) const {
    return entryFor(*function_.getParent(), machine_, twin.getName() + "_direct", machine_.goToTwin,
                    &twin);
  }

  void write(const SiteGlobals &site, Function *entry) const {
    Code prologue(function_, 0);
    if (gate_ != 0)
      prologue.addBytes(machine_.branchTarget);
    if (isPatched_)
      machine_.addNop(prologue);
    else
      machine_.addTest(prologue, site.state, stub_);

    // One store must be able to change the whole gate.
    function_.setAlignment(std::max(function_.getAlign().valueOrOne(),
                                    Align(isPatched_ ? machine_.gateAlignment : 1)));
    function_.setPrefixData(makePrefix(site, entry));
    function_.setPrologueData(prologue.finish());
    // LLVM takes this to mean that other code may run in its place, and so does not let callers
    // keep values in scratch registers that the body happens to leave alone.
    function_.addFnAttr(Attribute::NoBuiltin);
    tellDebuggerOfClang(function_);
  }

private:
  Constant *makePrefix(const SiteGlobals &site, Function *entry) const {
    const Align alignment = std::max(function_.getAlign().valueOrOne(),
                                     Align(function_.hasOptSize() ? 1 : UsualAlignment));
    const auto padding = static_cast<int>(offsetToAlignment(LinkBytes + stubBytes_, alignment));
    Code code(function_, stub_ - LinkBytes - padding);
    code.addBytes(SmallVector<std::uint8_t>(padding, machine_.trapByte));
    // The link also makes optimisers and linkers keep the site as long as they keep the function.
    code.addDistance(site.site, 0);
    machine_.addStub(code, entry, isPatched_ ? nullptr : site.state);
    return code.finish();
  }

  Function &function_;
  const Machine &machine_;
  bool isPatched_;
  unsigned stubBytes_;
  int stub_;
  unsigned gate_;
};

bool reservesNestRegister(const Function &function, const Machine &machine) {
  return &machine == &Arm && function.getFnAttribute("target-features")
                                 .getValueAsString()
                                 .contains("+reserve-" WEFT_ARM_NEST_REGISTER);
}

} // namespace

bool addLightGate(Function &function, const FunctionInfo &info, bool isPatched, SiteWriter &sites) {
  const Machine *machine = machineFor(function);
  const std::optional<unsigned> stackWords =
      machine ? stackWordsOf(function, machine->passing) : std::nullopt;
  if (!stackWords || looksAtItsCaller(function))
    return false;
  const GateWriter writer(function, *machine, isPatched);
  const MachineGate gate = writer.describe();
  const std::uint16_t tailChain = info.flags & MakesTailCalls ? CallShape::NoNesting : 0;
  const SiteGlobals site = sites.addForThisCopy(function, info, &gate);
  writer.write(site, writer.entryOfTrampoline(*stackWords, tailChain, nullptr));
  return true;
}

bool addExactGate(Function &function, const SiteGlobals &site, Function &twin) {
  const Machine *machine = machineFor(function);
  if (!machine || reservesNestRegister(function, *machine))
    return false;
  const GateWriter writer(function, *machine, /*isPatched=*/false);
  Function *forStubs = twinForStubs(twin, writer.bodyDistance());
  const std::optional<unsigned> stackWords = stackWordsOf(function, machine->passing);
  writer.write(site, stackWords ? writer.entryOfTrampoline(*stackWords, 0, forStubs)
                                : writer.entryOfTwin(*forStubs));
  return true;
}

} // namespace weft

#include "pass/weave/MachineGate.h"

#include "pass/weave/Emit.h"
#include "pass/weave/Survey.h"

#include <llvm/TargetParser/Triple.h>

using namespace llvm;

namespace weft {
namespace {

constexpr unsigned WordBytes = 8;
constexpr unsigned MaxStackWords = 64;
// Compilers start functions at a multiple of this, and a stub must not undo that.
constexpr std::uint64_t UsualAlignment = 16;
// What -fsanitize=function puts between prefix data and the entry.
constexpr unsigned FunctionTypeBytes = 8;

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

struct Registers {
  unsigned integers = 0;
  unsigned vectors = 0;
};

// `stub` is where the stub starts. runtime/platform/Patching.cpp knows the NOPs too.
struct Machine {
  Registers arguments;
  Registers results;
  bool resultAddressIsArgument;
  unsigned gateAlignment, stubBytes, nopBytes, testBytes;
  std::uint8_t trapByte;
  std::array<std::uint8_t, 4> branchTarget;
  bool (*checksBranchTargets)(const Function &);
  void (*addStub)(Code &, Constant *state);
  void (*addNop)(Code &);
  void (*addTest)(Code &, Constant *state, int stub);
};

constexpr Machine X86{
    .arguments = {6, 8},
    .results = {2, 2},
    .resultAddressIsArgument = true,
    .gateAlignment = 2,
    .stubBytes = 11,
    .nopBytes = 2,
    .testBytes = 10,
    .trapByte = 0xCC,
    .branchTarget = {0xF3, 0x0F, 0x1E, 0xFA}, // endbr64
    .checksBranchTargets =
        [](const Function &function) {
          return function.getParent()->getModuleFlag("cf-protection-branch") != nullptr;
        },
    .addStub =
        [](Code &code, Constant *state) {
          code.addBytes({0x4C, 0x8D, 0x1D}); // lea state(%rip), %r11
          code.addDistance(state, 4);
          code.addBytes({0x41, 0xFF, 0x63, TrampolineOffset}); // jmp *trampoline(%r11)
        },
    .addNop = [](Code &code) { code.addBytes({0x66, 0x90}); },
    .addTest =
        [](Code &code, Constant *state, int stub) {
          code.addBytes({0x48, 0x83, 0x3D}); // cmpq $0, state(%rip)
          code.addDistance(state, 5);
          code.addBytes({0});
          code.addBytes({0x75, static_cast<std::uint8_t>(stub - code.next() - 2)}); // jne stub
        }};

// AArch64 has no relocation that data can put into an instruction, so its stub ends in a word
// that holds the distance to the state. These two instructions leave the word's address in x17
// and its value in x16.
constexpr int ArmDistanceOffset = 20;

std::uint32_t armDisplacement(const Code &code, int target) {
  return (static_cast<std::uint32_t>(target - code.next()) >> 2 & 0x7FFFF) << 5;
}

void addArmDistanceLoad(Code &code, int stub) {
  code.addWord(0x10000011 | armDisplacement(code, stub + ArmDistanceOffset)); // adr x17, word
  code.addWord(0x98000010 | armDisplacement(code, stub + ArmDistanceOffset)); // ldrsw x16, word
}

constexpr Machine Arm{.arguments = {8, 8},
                      .results = {2, 4},
                      .resultAddressIsArgument = false,
                      .gateAlignment = 4,
                      .stubBytes = ArmDistanceOffset + 4,
                      .nopBytes = 4,
                      .testBytes = 16,
                      .trapByte = 0,
                      .branchTarget = {0x5F, 0x24, 0x03, 0xD5}, // bti c
                      .checksBranchTargets =
                          [](const Function &function) {
                            return function.hasFnAttribute("branch-target-enforcement");
                          },
                      .addStub =
                          [](Code &code, Constant *state) {
                            addArmDistanceLoad(code, code.next());
                            code.addWord(0x8B100231); // add x17, x17, x16
                            code.addWord(0xF9400230 | TrampolineOffset / WordBytes
                                                          << 10); // ldr x16, [x17, trampoline]
                            code.addWord(0xD61F0200);             // br x16
                            code.addDistance(state, 0);
                          },
                      .addNop = [](Code &code) { code.addWord(0xD503201F); },
                      .addTest =
                          [](Code &code, Constant * /*state*/, int stub) {
                            addArmDistanceLoad(code, stub);
                            code.addWord(0xF8706A30); // ldr x16, [x17, x16]
                            code.addWord(0xB5000010 |
                                         armDisplacement(code, stub)); // cbnz x16, stub
                          }};

const Machine *machineFor(const Triple &triple, const DataLayout &dataLayout) {
  if (dataLayout.getPointerSize() != WordBytes || !triple.isOSBinFormatELF())
    return nullptr;
  if (triple.getArch() == Triple::x86_64)
    return &X86;
  return triple.getArch() == Triple::aarch64 ? &Arm : nullptr;
}

// Counts the registers that a value takes. False if they are not all ones that the trampoline
// keeps: it has neither wide vectors nor the x87 stack.
bool countRegisters(Type *type, Registers &used) {
  if (type->isPointerTy() || (type->isIntegerTy() && type->getIntegerBitWidth() <= 64)) {
    ++used.integers;
  } else if (type->isIntegerTy(128)) {
    used.integers = alignTo(used.integers, 2) + 2;
  } else if (type->isIEEELikeFPTy()) {
    ++used.vectors;
  } else if (const auto *vector = dyn_cast<FixedVectorType>(type)) {
    ++used.vectors;
    const std::uint64_t bits = vector->getPrimitiveSizeInBits();
    return (bits == 64 || bits == 128) && vector->getNumElements() > 1 &&
           vector->getScalarSizeInBits() >= 8;
  } else if (type->isArrayTy()) {
    for (std::uint64_t index = 0; index < type->getArrayNumElements(); ++index)
      if (index == WordBytes || !countRegisters(type->getArrayElementType(), used))
        return false;
  } else {
    return type->isVoidTy() || (type->isStructTy() && all_of(type->subtypes(), [&](Type *part) {
                                  return countRegisters(part, used);
                                }));
  }
  return true;
}

bool fitIn(Registers used, Registers available) {
  return used.integers <= available.integers && used.vectors <= available.vectors;
}

// The exact size of the arguments on the stack, or nothing where the rules are not simple.
std::optional<unsigned> stackWordsOf(const Function &function, const Machine &machine) {
  const DataLayout &dataLayout = function.getParent()->getDataLayout();
  Registers used;
  std::uint64_t bytes = 0;
  for (const Argument &argument : function.args()) {
    Type *type = argument.getType();
    if (argument.hasNestAttr() || argument.hasAttribute(Attribute::SwiftSelf) ||
        argument.hasSwiftErrorAttr())
      return std::nullopt;
    if (argument.hasStructRetAttr() && !machine.resultAddressIsArgument)
      continue;
    if (Type *copied = argument.getParamByValType()) {
      const Align alignment = argument.getParamAlign().value_or(dataLayout.getABITypeAlign(copied));
      if (alignment > UsualAlignment)
        return std::nullopt;
      bytes = alignTo(alignTo(bytes, alignment) + dataLayout.getTypeAllocSize(copied), WordBytes);
      continue;
    }
    Registers after = used;
    if (!countRegisters(type, after))
      return std::nullopt;
    if (fitIn(after, machine.arguments))
      used = after;
    else if (!type->isAggregateType() && dataLayout.getTypeAllocSize(type) <= WordBytes)
      bytes += WordBytes;
    else
      return std::nullopt;
  }
  return bytes <= std::uint64_t{MaxStackWords} * WordBytes ? std::optional(bytes / WordBytes)
                                                           : std::nullopt;
}

bool trampolineCanCall(const Function &function, const Machine &machine) {
  Registers results;
  return is_contained<CallingConv::ID>({CallingConv::C, CallingConv::Fast},
                                       function.getCallingConv()) &&
         !function.isVarArg() && !function.hasFnAttribute("no_caller_saved_registers") &&
         !function.getFnAttribute("use-soft-float").getValueAsBool() &&
         countRegisters(function.getReturnType(), results) && fitIn(results, machine.results) &&
         !looksAtItsCaller(function);
}

// Other tools have their own plans for the bytes around the entry.
bool entryIsFree(const Function &function) {
  return !function.hasPrefixData() && !function.hasPrologueData() &&
         !function.hasMetadata(LLVMContext::MD_kcfi_type) &&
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

Constant *makePrefix(Function &function, const Machine &machine, const SiteGlobals &site,
                     int stub) {
  const Align alignment =
      std::max(function.getAlign().valueOrOne(), Align(function.hasOptSize() ? 1 : UsualAlignment));
  const std::uint64_t used = sizeof(Relative) + machine.stubBytes;
  Code code(function, stub - static_cast<int>(alignTo(used, alignment) - machine.stubBytes));
  code.addBytes(SmallVector<std::uint8_t>(offsetToAlignment(used, alignment), machine.trapByte));
  // This also makes optimisers and linkers keep the site as long as they keep the function.
  code.addDistance(site.site, 0);
  machine.addStub(code, site.state);
  return code.finish();
}

} // namespace

bool addMachineGate(Function &function, const FunctionInfo &info, bool isPatched,
                    SiteWriter &sites) {
  const Module &module = *function.getParent();
  const Machine *machine = machineFor(Triple(module.getTargetTriple()), module.getDataLayout());
  if (!machine || !entryIsFree(function) || !trampolineCanCall(function, *machine) ||
      mayBeDeclaredInSplitModule(function))
    return false;
  const std::optional<unsigned> stackWords = stackWordsOf(function, *machine);
  if (!stackWords)
    return false;

  Code entry(function, 0);
  if (machine->checksBranchTargets(function))
    entry.addBytes(machine->branchTarget);
  const int stub = -static_cast<int>(
      machine->stubBytes +
      (function.hasMetadata(LLVMContext::MD_func_sanitize) ? FunctionTypeBytes : 0));
  const MachineGate gate{
      addressOfThisCopy(function),
      static_cast<unsigned>(entry.next()),
      {.stubDistance = static_cast<std::uint8_t>(entry.next() - stub),
       .gateBytes = static_cast<std::uint8_t>(isPatched ? machine->nopBytes : machine->testBytes),
       .isPatched = isPatched,
       .stackWords = static_cast<std::uint8_t>(*stackWords)}};
  const SiteGlobals site = sites.addForThisCopy(function, info, &gate);
  if (isPatched)
    machine->addNop(entry);
  else
    machine->addTest(entry, site.state, stub);

  // One store must be able to change the whole gate.
  function.setAlignment(std::max(function.getAlign().valueOrOne(), Align(machine->gateAlignment)));
  function.setPrefixData(makePrefix(function, *machine, site, stub));
  function.setPrologueData(entry.finish());
  // LLVM takes this to mean that other code may run in its place, and so does not let callers keep
  // values in scratch registers that the body happens to leave alone.
  function.addFnAttr(Attribute::NoBuiltin);
  return true;
}

} // namespace weft

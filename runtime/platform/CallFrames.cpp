// The formats are those of DWARF 5, section 6.4, and of the Linux Standard Base's "Exception Frames".
#include "runtime/platform/CallFrames.h"

#include "runtime/platform/Loader.h"

#include <cstring>
#include <utility>

namespace weft::platform {
namespace {

class Bytes {
public:
  Bytes(const std::uint8_t *begin, std::size_t size) : next_(begin), end_(begin + size) {}

  bool empty() const { return next_ == end_; }
  const std::uint8_t *next() const { return next_; }

  Bytes take(std::size_t size) {
    size = std::min<std::size_t>(size, end_ - next_);
    return {std::exchange(next_, next_ + size), size};
  }

  // Zero past the end.
  template <class T> T read() {
    T value = 0;
    if (const Bytes part = take(sizeof value); part.next_ + sizeof value == part.end_)
      std::memcpy(&value, part.next_, sizeof value);
    return value;
  }

  std::int64_t readUnsigned() { return readNumber(/*isSigned=*/false); }
  std::int64_t readSigned() { return readNumber(/*isSigned=*/true); }
  Bytes readBlock() { return take(static_cast<std::size_t>(readUnsigned())); }

  // As it is stored, without the base that the encoding adds.
  std::uint64_t readEncoded(std::uint8_t encoding) {
    switch (encoding & 7) {
    case 0:
      return read<std::uintptr_t>();
    case 1:
      return readUnsigned();
    case 2:
      return read<std::uint16_t>();
    case 3:
      return read<std::uint32_t>();
    default:
      return read<std::uint64_t>();
    }
  }

private:
  std::int64_t readNumber(bool isSigned) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 63;) {
      const auto byte = read<std::uint8_t>();
      value |= std::uint64_t{byte & 0x7fU} << shift;
      shift += 7;
      if (byte < 0x80)
        return static_cast<std::int64_t>(isSigned && (byte & 0x40) ? value | ~0ULL << shift
                                                                   : value);
    }
    return 0;
  }

  const std::uint8_t *next_, *end_;
};

// An entry starts with its length.
Bytes entryAt(const std::uint8_t *start) {
  const auto size = Bytes(start, 4).read<std::uint32_t>();
  return {start + 4, size == UINT32_MAX ? 0 : size};
}

struct Indexed {
  std::uintptr_t functionStart = 0;
  const std::uint8_t *entry = nullptr;
};

// The last function that starts at or before the address, from the sorted table in .eh_frame_hdr.
Indexed searchIndex(std::uintptr_t address) {
  struct Header {
    std::uint8_t version, framesEncoding, countEncoding, rowEncoding;
    std::int32_t frames;
    std::uint32_t count;
  };
  struct Row {
    std::int32_t start, entry; // from the header
  };
  constexpr std::uint8_t FourBytes = 3, SignedFromHeader = 0x3b;

  const dl_phdr_info binary = binaryAt(reinterpret_cast<void *>(address));
  const auto segments = segmentsOf(binary);
  const auto index = std::ranges::find(segments, PT_GNU_EH_FRAME, &ElfW(Phdr)::p_type);
  if (index == segments.end())
    return {};
  const std::uintptr_t base = binary.dlpi_addr + index->p_vaddr;
  const auto *const header = reinterpret_cast<const Header *>(base);
  if (header->version != 1 || (header->framesEncoding & 7) != FourBytes ||
      header->countEncoding != FourBytes || header->rowEncoding != SignedFromHeader)
    return {};
  const std::span rows(reinterpret_cast<const Row *>(header + 1), header->count);
  const auto after =
      std::ranges::upper_bound(rows, static_cast<std::intptr_t>(address - base), {},
                               [](const Row &row) { return std::intptr_t{row.start}; });
  if (after == rows.begin())
    return {};
  return {base + after[-1].start, reinterpret_cast<const std::uint8_t *>(base + after[-1].entry)};
}

// What a Common Information Entry says of the functions that share it.
struct Shared {
  std::int64_t codeUnit = 1, dataUnit = 1;
  std::uint8_t returnRegister = 0, addressEncoding = 0;
  bool hasExtraData = false, isSignalFrame = false;
  Bytes instructions;

  explicit Shared(Bytes entry) : instructions(entry) {
    entry.take(4 + 1); // its id and version
    const std::uint8_t *letter = entry.next();
    while (entry.read<char>() != '\0') {
    }
    codeUnit = entry.readUnsigned();
    dataUnit = entry.readSigned();
    returnRegister = entry.read<std::uint8_t>();
    hasExtraData = *letter == 'z';
    for (Bytes data = hasExtraData ? entry.readBlock() : entry; *letter; ++letter) {
      if (*letter == 'R')
        addressEncoding = data.read<std::uint8_t>();
      else if (*letter == 'P')
        data.readEncoded(data.read<std::uint8_t>());
      else if (*letter == 'L')
        data.take(1);
      isSignalFrame |= *letter == 'S';
    }
    instructions = entry;
  }
};

ValueRule ruleOf(std::int64_t base, std::int64_t offset, bool isInMemory = false) {
  return {base >= 0 && base < RegisterCount ? static_cast<std::uint8_t>(base)
                                            : ValueRule::TooComplex,
          isInMemory, static_cast<std::int32_t>(offset)};
}

// Signal frames and realigned stacks need only DW_OP_bregN, and then perhaps DW_OP_deref.
ValueRule ruleOfExpression(Bytes expression, bool isInMemory) {
  constexpr int FirstBaseRegister = 0x70, Dereference = 0x06;
  const int base = expression.read<std::uint8_t>() - FirstBaseRegister;
  const std::int64_t offset = expression.readSigned();
  const bool loads = !expression.empty();
  if (loads &&
      (isInMemory || expression.read<std::uint8_t>() != Dereference || !expression.empty()))
    return {ValueRule::TooComplex};
  return ruleOf(base, offset, isInMemory || loads);
}

// Runs call frame instructions as far as one address.
class Interpreter {
public:
  Interpreter(const Shared &shared, std::uintptr_t distance)
      : shared_(shared), distanceLeft_(static_cast<std::int64_t>(distance)) {
    run(shared.instructions);
    initial_ = rules_;
  }

  FrameRules run(Bytes code) {
    while (!code.empty() && distanceLeft_ >= 0)
      step(code);
    return rules_;
  }

private:
  // The DW_CFA_ names. The last three have an operand in their low six bits.
  enum Operation : std::uint8_t {
    Nop,
    AdvanceLoc1 = 2,
    AdvanceLoc2,
    AdvanceLoc4,
    OffsetExtended,
    RestoreExtended,
    Undefined,
    SameValue,
    Register,
    RememberState,
    RestoreState,
    DefCfa,
    DefCfaRegister,
    DefCfaOffset,
    DefCfaExpression,
    Expression,
    OffsetExtendedSf,
    DefCfaSf,
    DefCfaOffsetSf,
    ValOffset,
    ValOffsetSf,
    ValExpression,
    NegateRaState = 0x2d,
    GnuArgsSize,
    AdvanceLoc = 0x40,
    Offset = 0x80,
    Restore = 0xc0
  };

  void advance(std::int64_t units) { distanceLeft_ -= units * shared_.codeUnit; }

  void giveUp() {
    rules_.frameAddress = {ValueRule::TooComplex};
    distanceLeft_ = -1;
  }

  ValueRule fromFrame(std::int64_t units, bool isInMemory) const {
    return {ValueRule::FrameAddress, isInMemory,
            static_cast<std::int32_t>(units * shared_.dataUnit)};
  }

  void step(Bytes &code) {
    const auto byte = code.read<std::uint8_t>();
    const auto operation = static_cast<Operation>(byte >= AdvanceLoc ? byte & 0xc0 : byte);
    ValueRule &frame = rules_.frameAddress;
    switch (operation) {
    case Nop:
    case NegateRaState:
      return;
    case GnuArgsSize:
      code.readUnsigned();
      return;
    case AdvanceLoc:
      return advance(byte & 0x3f);
    case AdvanceLoc1:
      return advance(code.read<std::uint8_t>());
    case AdvanceLoc2:
      return advance(code.read<std::uint16_t>());
    case AdvanceLoc4:
      return advance(code.read<std::uint32_t>());
    case RememberState:
      if (rememberedCount_ == remembered_.size())
        return giveUp();
      remembered_[rememberedCount_++] = rules_;
      return;
    case RestoreState:
      if (rememberedCount_ == 0)
        return giveUp();
      rules_ = remembered_[--rememberedCount_];
      return;
    case DefCfa:
    case DefCfaSf: {
      const std::int64_t base = code.readUnsigned();
      frame = ruleOf(base, operation == DefCfa ? code.readUnsigned()
                                               : code.readSigned() * shared_.dataUnit);
      return;
    }
    case DefCfaRegister:
      frame = ruleOf(code.readUnsigned(), frame.offset);
      return;
    case DefCfaOffset:
      frame.offset = static_cast<std::int32_t>(code.readUnsigned());
      return;
    case DefCfaOffsetSf:
      frame.offset = static_cast<std::int32_t>(code.readSigned() * shared_.dataUnit);
      return;
    case DefCfaExpression:
      frame = ruleOfExpression(code.readBlock(), /*isInMemory=*/false);
      return;
    default:
      const std::int64_t number = byte >= Offset ? byte & 0x3f : code.readUnsigned();
      const ValueRule rule = readRule(operation, number, code);
      if (number < RegisterCount)
        rules_.callerRegisters[number] = rule;
    }
  }

  ValueRule readRule(Operation operation, std::int64_t number, Bytes &code) {
    switch (operation) {
    case Offset:
    case OffsetExtended:
    case ValOffset:
      return fromFrame(code.readUnsigned(), operation != ValOffset);
    case OffsetExtendedSf:
    case ValOffsetSf:
      return fromFrame(code.readSigned(), operation != ValOffsetSf);
    case Restore:
    case RestoreExtended:
      return initial_.callerRegisters[number % RegisterCount];
    case Undefined:
      return {ValueRule::Undefined};
    case SameValue:
      return ruleOf(number, 0);
    case Register:
      return ruleOf(code.readUnsigned(), 0);
    case Expression:
    case ValExpression:
      return ruleOfExpression(code.readBlock(), operation == Expression);
    default:
      giveUp();
      return {ValueRule::TooComplex};
    }
  }

  const Shared &shared_;
  std::int64_t distanceLeft_;
  FrameRules rules_ = rulesAtEntry(), initial_ = rules_;
  // Compilers do not nest these, and this runs on the interrupted thread's stack.
  std::array<FrameRules, 2> remembered_;
  std::size_t rememberedCount_ = 0;
};

} // namespace

FrameRules rulesAtEntry() {
  FrameRules rules{.returnRegister = ReturnRegister,
                   .frameAddress = ruleOf(StackRegister, CallPushBytes)};
  for (unsigned number = 0; number < RegisterCount; ++number)
    rules.callerRegisters[number] = ruleOf(number, 0);
  rules.callerRegisters[StackRegister] = {ValueRule::FrameAddress};
  if (CallPushBytes != 0)
    rules.callerRegisters[ReturnRegister] = {ValueRule::FrameAddress, true, -int{CallPushBytes}};
  return rules;
}

FrameRules rulesAt(std::uintptr_t address) {
  const Indexed found = searchIndex(address);
  if (!found.entry)
    return rulesAtEntry();
  Bytes entry = entryAt(found.entry);
  const std::uint8_t *const linkToShared = entry.next();
  const Shared shared(entryAt(linkToShared - entry.read<std::uint32_t>()));
  entry.readEncoded(shared.addressEncoding); // the start again
  const std::uintptr_t distance = address - found.functionStart;
  if (distance >= entry.readEncoded(shared.addressEncoding) ||
      shared.returnRegister >= RegisterCount)
    return rulesAtEntry();
  if (shared.hasExtraData)
    entry.readBlock();
  FrameRules rules = Interpreter(shared, distance).run(entry);
  rules.functionStart = found.functionStart;
  rules.isSignalFrame = shared.isSignalFrame;
  rules.returnRegister = shared.returnRegister;
  return rules;
}

} // namespace weft::platform

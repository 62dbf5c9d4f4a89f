#include "runtime/capture/ScalarRecipe.h"

namespace weft {
namespace {

using format::RawKind;
using format::RawSlot;

constexpr std::size_t WordBytes = sizeof(RawSlot);

bool isPlainBytes(const ValuePlan &plan, const ValueSlot &slot) {
  const ValuePlan::Type &type = plan.type(slot.type);
  return slot.passing == Passing::InFrame &&
         (type.isScalar || (type.kind == TypeKind::This && type.details[1] == 0));
}

} // namespace

void ScalarRecipe::compile(const ValuePlan &plan, Moment moment) {
  std::size_t size = 0;
  for (const ValueSlot &slot : plan.slots(moment)) {
    size += plan.type(slot.type).size;
    if (!isPlainBytes(plan, slot) || size > MaxSlots * RawSlot::PayloadBytes)
      return;
  }

  std::size_t position = 0; // in the slots, counting their first bytes
  for (const ValueSlot &slot : plan.slots(moment)) {
    for (std::uint32_t byte = 0; byte < plan.type(slot.type).size; ++byte) {
      if (position % WordBytes == 0) {
        const std::size_t length = std::min(size, RawSlot::PayloadBytes);
        size -= length;
        heads_[slots_++] = length << 4 | static_cast<unsigned>(RawKind::Payload);
        ++position;
      }
      addByte(position++, slot.offset + byte);
      if (pieces_.failed())
        return;
      pieces_.back().endsWord = position % WordBytes == 0;
    }
  }
  if (position % WordBytes != 0)
    pieces_.back().endsWord = true;
  applies_ = !pieces_.failed();
}

void ScalarRecipe::addByte(std::size_t position, std::uint32_t from) {
  const std::size_t inWord = position % WordBytes;
  const std::uint32_t inLoad = from % sizeof(std::uint32_t);
  if (pieces_.empty() || pieces_.back().endsWord || inLoad == 0)
    pieces_.push({.from = from - inLoad,
                  .rotation = static_cast<std::uint8_t>((inWord - inLoad) % WordBytes * 8)});
  if (!pieces_.failed())
    pieces_.back().mask |= std::uint64_t{0xff} << inWord * 8;
}

} // namespace weft

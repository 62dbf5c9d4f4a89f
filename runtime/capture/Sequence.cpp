#include "runtime/capture/Sequence.h"

#include <algorithm>

namespace weft {
namespace {

using Address = Sequence::Address;

// No red-black tree that fits in memory is taller.
constexpr unsigned MaxTreeHeight = 128;

} // namespace

bool Sequence::open(Address container, std::uint64_t wanted) {
  const auto &details = type_.details;
  if (type_.kind == TypeKind::Array) {
    place_ = container;
    length_ = details[1];
    return true;
  }
  if (type_.kind == TypeKind::IteratorDeque)
    return openIteratorDeque(container);
  if (type_.kind == TypeKind::Uncounted)
    return openUncounted(container, wanted);
  if (type_.kind == TypeKind::Prefixed) {
    if (!memory_.read(place_, container + details[1]))
      return false;
    isBroken_ = !memory_.readNumber(length_, place_ - details[2], sizeof(Address));
    return true;
  }

  Address countOrEnd = details[2];
  if (!memory_.read(place_, container + details[1]) ||
      (type_.kind != TypeKind::FixedSpan && !memory_.read(countOrEnd, container + details[2])))
    return false;
  length_ = countOrEnd;
  switch (type_.kind) {
  case TypeKind::Bounded:
    length_ = elementsBetween(place_, countOrEnd, elementSize_);
    return true;
  case TypeKind::ShortString:
    return openShortString(container);
  case TypeKind::CountedDeque:
    blockLength_ = details[3];
    return memory_.readNumber(index_, container + details[4], sizeof(Address));
  case TypeKind::Bits:
    if (!memory_.readNumber(length_, container + details[3], details[4]))
      return false;
    length_ += 8 * elementsBetween(place_, countOrEnd, 1);
    return true;
  default:
    return true;
  }
}

bool Sequence::openShortString(Address container) {
  const auto &details = type_.details;
  std::uint8_t isLong = 0, shortCount = 0;
  if (!memory_.read(isLong, container + details[3] / 8) ||
      !memory_.read(shortCount, container + details[4] / 8))
    return false;
  if ((isLong >> details[3] % 8 & 1) == 0) {
    place_ = container + details[5];
    length_ =
        std::min<std::uint64_t>(shortCount >> details[4] % 8 & 0x7f, type_.size / elementSize_);
  }
  return true;
}

bool Sequence::openIteratorDeque(Address container) {
  struct {
    Address element, blockBegin, blockEnd, mapEntry;
  } first{}, last{};
  if (!memory_.read(first, container + type_.details[1]) ||
      !memory_.read(last, container + type_.details[2]))
    return false;
  place_ = first.mapEntry;
  index_ = elementsBetween(first.blockBegin, first.element, elementSize_);
  blockLength_ = elementsBetween(first.blockBegin, first.blockEnd, elementSize_);
  length_ = elementsBetween(first.mapEntry, last.mapEntry, sizeof(Address)) * blockLength_ +
            elementsBetween(last.blockBegin, last.element, elementSize_) - index_;
  isBroken_ |= blockLength_ == 0 && length_ != 0;
  return true;
}

bool Sequence::openUncounted(Address container, std::uint64_t wanted) {
  const Address first = container + type_.details[1], next = type_.details[4];
  const Address end = type_.details[2] != 0 ? first - next : 0;
  if (!memory_.read(place_, first))
    return false;
  for (Address node = place_; node != end; ++length_) {
    if (length_ == wanted || !memory_.read(node, node + next)) {
      isLengthKnown_ = false;
      ++length_;
      break;
    }
  }
  return true;
}

std::uint64_t Sequence::elementsBetween(Address begin, Address end, std::uint64_t size) {
  isBroken_ |= end < begin || (end - begin) % size != 0;
  return (end - begin) / size;
}

Address Sequence::takeElement() {
  const auto &details = type_.details;
  const std::uint64_t index = index_++;
  switch (type_.kind) {
  case TypeKind::Linked:
  case TypeKind::Uncounted:
  case TypeKind::Tree:
    if (index != 0)
      place_ = type_.kind == TypeKind::Tree ? nextInTree(place_) : pointerAt(place_ + details[4]);
    return place_ == 0 ? 0 : place_ + details[3];
  case TypeKind::IteratorDeque:
  case TypeKind::CountedDeque: {
    const Address block = pointerAt(place_ + index / blockLength_ * sizeof(Address));
    return block == 0 ? 0 : block + index % blockLength_ * elementSize_;
  }
  case TypeKind::Bits:
    return place_ + index / 8;
  default:
    return place_ + index * elementSize_;
  }
}

// Zero if it cannot be read.
Address Sequence::pointerAt(Address address) {
  Address pointer = 0;
  return memory_.read(pointer, address) ? pointer : 0;
}

Address Sequence::nextInTree(Address node) {
  const std::uint64_t left = type_.details[4], parent = type_.details[5];
  Address child = pointerAt(node + left + sizeof(Address));
  const bool descends = child != 0;
  for (unsigned step = 0; step < MaxTreeHeight; ++step) {
    // The leftmost node on the right, or else the first ancestor that has this one on its left.
    if (descends) {
      node = child;
      if ((child = pointerAt(node + left)) == 0)
        return node;
    } else {
      child = node;
      if ((node = pointerAt(child + parent)) == 0 || pointerAt(node + left) == child)
        return node;
    }
  }
  return 0;
}

} // namespace weft

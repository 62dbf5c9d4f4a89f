// Finds the elements of an array or a library's container. It trusts none of the container's
// pointers, and its work is bounded whatever they hold.
#pragma once

#include "common/values/Signature.h"
#include "runtime/capture/MemoryReader.h"

namespace weft {

class Sequence {
public:
  using Address = std::uintptr_t;

  // A Bounded or an IteratorDeque needs elements whose size is not zero.
  Sequence(const ValueType &type, std::uint64_t elementSize, MemoryReader &memory)
      : type_(type), elementSize_(elementSize), memory_(memory) {}

  // False if the container itself cannot be read. A list that keeps no count is walked only as far
  // as the `wanted` elements.
  bool open(Address container, std::uint64_t wanted);

  // Its fields contradict each other.
  bool isBroken() const { return isBroken_; }
  std::uint64_t length() const { return length_; }
  // If not, the length is only more than was wanted or could be read.
  bool isLengthKnown() const { return isLengthKnown_; }
  // The first element, node or entry of the map.
  Address start() const { return place_; }

  // The next element's address, or zero if the way there cannot be read. For Bits, that of its byte.
  Address takeElement();

private:
  bool openShortString(Address container);
  bool openIteratorDeque(Address container);
  bool openUncounted(Address container, std::uint64_t wanted);
  std::uint64_t elementsBetween(Address begin, Address end, std::uint64_t size);
  Address pointerAt(Address address);
  Address nextInTree(Address node);

  const ValueType &type_;
  const std::uint64_t elementSize_;
  MemoryReader &memory_;
  Address place_ = 0;
  std::uint64_t length_ = 0;
  // Of the next element. A deque counts from the start of the block that `place_` names.
  std::uint64_t index_ = 0;
  std::uint64_t blockLength_ = 0; // of a deque
  bool isBroken_ = false;
  bool isLengthKnown_ = true;
};

} // namespace weft

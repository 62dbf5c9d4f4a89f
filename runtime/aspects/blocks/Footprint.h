// Counts the functions and objects that one block reaches.
#pragma once

#include "common/values/ObjectTable.h"
#include "runtime/core/Frame.h"

namespace weft {

class FootprintBuilder {
public:
  // Forgets the last block, but keeps its memory.
  void begin(const void *closure);
  void enter(Frame &frame);
  void leave(Frame &frame);
  // Its lists are the builder's. False if memory ran out.
  bool finish(weft_footprint &footprint);

  bool isWorthReusing() const;

private:
  static constexpr std::uint32_t NoMethod = UINT32_MAX;

  struct Known {
    std::uint32_t function; // in functions_
    std::uint32_t method;   // in table_
    std::uint32_t selfOffset;
    bool isCallOperator;
  };

  const Known *learn(const Site &site);
  std::uint32_t functionFor(const Site &site);
  bool failed() const;

  std::uintptr_t closure_ = 0;
  PairMap<Known> sites_;
  PairMap<std::uint32_t> symbols_;
  Array<weft_reached> functions_;
  Array<std::uint32_t> functionOfMethod_;
  ObjectTable table_;
  Array<weft_object> objects_;
  Array<weft_reached> methods_;
  bool failed_ = false;
};

} // namespace weft

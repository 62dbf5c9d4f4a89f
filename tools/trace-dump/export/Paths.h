// The call tree for the formats that spell out whole paths, whose size would otherwise grow with the
// square of the depth.
#pragma once

#include "tools/trace-dump/CallTree.h"
#include "tools/trace-dump/Names.h"
#include "tools/trace-dump/Query.h"

namespace weft::dump {

// Below MostLevels, a path goes on with a stand-in and then the function that it ends in. So each
// function keeps its count and its own time.
class Paths final : public CallTree {
public:
  static constexpr std::uint32_t MostLevels = 1000;

  explicit Paths(const reader::Trace &trace);
  Paths(const Paths &) = delete;
  Paths &operator=(const Paths &) = delete;

  void enter(const reader::Call &call) override;
  void leave(const reader::Call &call) override;

  // Its index is the one after those of the trace's functions.
  const reader::Function &standIn() const { return standIn_; }
  // Distinct and printable. It takes the stand-in too.
  std::string_view nameOf(const reader::Function &function) {
    return &function == &standIn_ ? standIn_.name : std::string_view(names_[function]);
  }

  bool hasEstimates() const;
  void warnIfCut(Query &query) const;

private:
  reader::Function standIn_;
  NameCache names_;
  bool isCut_ = false;
};

} // namespace weft::dump

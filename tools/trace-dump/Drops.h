// Tells which functions `overhead=` stopped recording, and when.
#pragma once

#include <weft/reader.hpp>

namespace weft::dump {

class Drops {
public:
  static constexpr std::string_view Meaning =
      "calls and times are partial, and while a function is dropped its time is its callers' own";

  explicit Drops(const reader::Trace &trace);

  bool empty() const { return dropped_.empty(); }
  bool has(const reader::Function &function) const {
    return function.index < wasDropped_.size() && wasDropped_[function.index];
  }

  // "overhead= dropped 3 functions: " and the meaning, then a line for each of the first `most`, as in
  // "  parse: after 5000 calls, from 1.200 ms to 1.002 s". Nothing if none was dropped.
  std::vector<std::string> lines(std::size_t most) const;
  // The same lines after an empty one, to follow a table.
  std::string legend(std::size_t most = 10) const;
  // An array of objects.
  std::string json() const;

private:
  struct Period {
    std::uint64_t fromNs;
    std::optional<std::uint64_t> toNs;
  };

  // One function in one process.
  struct Dropped {
    const reader::Drop *first;
    std::vector<Period> periods;
  };

  const reader::Trace &trace_;
  std::vector<Dropped> dropped_; // in the order of their first drops
  std::vector<bool> wasDropped_; // by function
};

} // namespace weft::dump

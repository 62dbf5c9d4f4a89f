// What kept a map from being complete, as lines for the user.
#pragma once

#include <string>

namespace weft::codemap {

// Reading goes on past a problem, so that whatever is sound is still reported.
struct Problems {
  // The first fault: damage, or a debug file that is missing or belongs to another build.
  std::string fault;
  // Says that the binary has no debug information, and how to add it.
  std::string advice;

  // The one line most worth reading, or nothing.
  const std::string &summary() const { return fault.empty() ? advice : fault; }

  void addFault(std::string text) {
    if (fault.empty())
      fault = std::move(text);
  }
};

} // namespace weft::codemap

// A profile as text or JSON. docs/profiling.md describes both.
#pragma once

#include "common/profile/Table.h"

namespace weft::profile {

// More would push the hottest off the screen.
constexpr std::size_t RowsOnTerminal = 20;

struct Style {
  bool isJson = false;
  std::size_t maxRows = 0; // of text; zero for all
  // What the user should know about the names, one sentence each.
  std::span<const char *const> problems;
};

void print(const Table &table, const Style &style, Array<char> &out);

} // namespace weft::profile

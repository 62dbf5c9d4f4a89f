#pragma once

#include <cstdio>
#include <cstdlib>

// Optimisation must leave these calls as they are written, or their callers would not be known.
#define CALLED [[gnu::noinline, clang::disable_tail_calls]]

#define REQUIRE(condition)                                                                         \
  ((condition) ? void()                                                                            \
               : (std::fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), abort()))

unsigned branch(unsigned value);

// Attaches and detaches as the variable MEDDLE allows, and changes no result. Each thread has one.
class Meddler {
public:
  ~Meddler();
  // Calls branch() once.
  void meddle(unsigned choice);

private:
  struct Watch *watch_ = nullptr;
};

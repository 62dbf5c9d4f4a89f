// Exceptions and marks are compared by what they say, and not by where in the source they are.
// RUN: %fresh && %weft_cxx -g %s -o program && (echo; cat %s) > moved.cpp && %weft_cxx -g moved.cpp -o moved
// RUN: mkdir base same mark message && env WEFT=trace:values=all,values=-main,dir=base ./program start full
// RUN: env WEFT=trace:values=all,values=-main,dir=same ./moved start full && trace-dump diff base same
// RUN: env WEFT=trace:values=all,values=-main,dir=mark ./program begin full && not trace-dump diff base mark | FileCheck %s --check-prefix=MARK
// RUN: env WEFT=trace:values=all,values=-main,dir=message ./program start gone && not trace-dump diff base message | FileCheck %s
// RUN: trace-dump diff base message --no-values
// RUN: mkdir bare && env WEFT=trace:dir=bare ./program start gone && trace-dump diff base bare

// MARK:      {{^}}- [mark] {{.*}}start
// MARK-NEXT: {{^}}+ [mark] {{.*}}begin
// CHECK:     {{^}}- fail(why="full") threw std::runtime_error("full")
// CHECK:     {{^}}+ fail(why="gone") threw std::runtime_error("gone")
#include <stdexcept>

#include <weft/marks.h>

void fail(const char *why) { throw std::runtime_error(why); }

int main(int /*argc*/, char **argv) {
  weft_mark(argv[1]);
  try {
    fail(argv[2]);
  } catch (const std::exception &) {
    return 0;
  }
}

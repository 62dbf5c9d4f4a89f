// The time of the gates is in no function's row, and the heading gives it.
// RUN: %fresh && %weft_cc -O2 --weft-light %s -o program && weft profile --format=json -o found ./program
// RUN: %{expect} found 'weft_ns > 2e7' 'not any("weft" in name for name in rows)'
// RUN: env WEFT=profile ./program 2>&1 | grep "samples, without [0-9]* ms in Weft's own code"
#include "Inputs/burn.h"

KEPT void tiny(void) { __asm__ volatile(""); }

int main(void) {
  for (int round = 0; round < 100000000; ++round)
    tiny();
}

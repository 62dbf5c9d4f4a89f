// A profile does not need the program to exit.
// RUN: %fresh && %weft_cc -O2 --weft-light %s -o program
// RUN: weft profile --for 1s --format=json -o found ./program && %{expect} found 'own("spin") > 90'

// `weft profile` ends as the program did.
// RUN: status=0; weft profile --format=json -o found ./program kill || status=$?; test $status = 137
// RUN: %{expect} found 'calls("spin") == 20' 'own("spin") > 90'

// RUN: not --crash env WEFT=profile:every=30ms,format=json,to=several ./program kill
// RUN: test $(wc -l < several) -ge 2 && %{expect} several 'own("spin") > 80'
#include "Inputs/burn.h"

#include <signal.h>

KEPT void spin(void) { BURN(15); }

int main(int argc, char **argv) {
  for (int count = 0; argc == 1 || count < 20; ++count)
    spin();
  raise(SIGKILL);
}

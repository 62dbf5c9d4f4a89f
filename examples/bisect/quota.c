// The overflow check here is itself an overflow, so it works only without optimisation.
#include "quota.h"

static int roundUpToBlock(int bytes) { return (bytes + 511) / 512 * 512; }

int addToQuota(int used, int bytes) {
  const int size = roundUpToBlock(bytes);
  if (used + size < used)
    return -1;
  return used + size;
}

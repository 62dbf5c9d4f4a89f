// Only the owner can read a trace, whatever the umask and however the program ends. One that drops
// root does not hand its trace to the new user.
// RUN: %fresh && %weft_cc %s -o program && umask 0 && mkdir open
// RUN: WEFT=trace:dir=open ./program && not --crash env WEFT=trace:dir=open ./program killed
// RUN: stat -c '%%a %%u' open/* | sort | uniq -c | grep -x " *2 600 $(id -u)"
// RUN: ls -A open | count 2

#include <signal.h>
#include <unistd.h>

int main(int argc, char **argv) {
  if (argc > 1)
    raise(SIGKILL);
  return getuid() == 0 && setuid(65534) != 0;
}

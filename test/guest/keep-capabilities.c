// A daemon gives up root as setpriv does. Capabilities belong to a thread, and glibc aborts if a
// change of groups succeeds on some threads only.
// REQUIRES: llvm22, root
// RUN: %{same-as-plain}
// LINT-FLAGS: -D_GNU_SOURCE
#include "Inputs/guest.h"

#include <grp.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { Nobody = 65534 };

static void use_kept_capabilities(void) {
  struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
  struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
  EXPECT(syscall(SYS_capget, &header, sets) == 0);
  for (int index = 0; index < _LINUX_CAPABILITY_U32S_3; ++index)
    sets[index].effective = sets[index].permitted;
  EXPECT(syscall(SYS_capset, &header, sets) == 0);
}

int main(void) {
  work();
  EXPECT(prctl(PR_SET_KEEPCAPS, 1) == 0 && setresuid(Nobody, Nobody, Nobody) == 0);
  use_kept_capabilities();
  EXPECT(setresgid(Nobody, Nobody, Nobody) == 0 && setgroups(0, NULL) == 0);
  work();
  printf("user %d, group %d\n", getuid(), getgid());
}

// Gates are patched and restored while other threads run through them, and no page stays writable
// and executable. Where the system forbids patching, the message names the remedy, and that works.
// RUN: %weft_cc -O2 --weft-light -pthread %s -o %t && %t
// RUN: not %t forbid 2>&1 | FileCheck %s
// RUN: %weft_cc -O2 --weft-light --weft-gate=branch -pthread %s -o %t && %t forbid

// CHECK: cannot patch the code of next: {{.*}}gate=branch

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <weft/weft.h>

static atomic_int stop, wrong;
static _Thread_local volatile int advised;

__attribute__((noinline)) long next(long n) {
  __asm__ volatile("" : : : "memory");
  return n + 1;
}

static void *spin(void *unused) {
  for (long n = 0; !stop; ++n)
    wrong |= next(n) != n + 1;
  return unused;
}

static void count(weft_call *call, void *data) { (void)call, (void)data, ++advised; }

// Refuses this process any mprotect that asks for execution, as a hardened service's filter does.
static int forbidPatching(void) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 3),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
      BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, PROT_EXEC, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

static int hasWritableCode(void) {
  FILE *maps = fopen("/proc/self/maps", "r");
  int found = 0;
  for (char line[512]; fgets(line, sizeof line, maps);)
    found |= strstr(line, " rwx") != NULL;
  fclose(maps);
  return found;
}

int main(int argc, char **argv) {
  (void)argv;
  if (argc > 1 && forbidPatching())
    return 2;
  char original[16];
  memcpy(original, (const void *)next, sizeof original);
  pthread_t threads[2];
  for (int i = 0; i < 2; ++i)
    pthread_create(&threads[i], NULL, spin, NULL);

  for (int round = 1; round <= 200; ++round) {
    weft_error error;
    weft_advice *advice =
        weft_attach(&(weft_advice_spec){.pointcut = "next", .before = count}, &error);
    if (!advice)
      return puts(error.message), 1;
    wrong |= next(round) != round + 1 || hasWritableCode();
    weft_detach(advice);
    wrong |= next(round) != round + 1 || advised != round;
  }

  stop = 1;
  for (int i = 0; i < 2; ++i)
    pthread_join(threads[i], NULL);
  return wrong || hasWritableCode() || memcmp(original, (const void *)next, sizeof original) != 0;
}

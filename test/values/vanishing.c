// Memory that is hidden, trimmed or unmapped does no harm, even while it is being read.
// RUN: %weft_cc -O1 -w -pthread --weft-scope=show %s -o %t
// DEFINE: %{run} = rm -rf %t.trace && mkdir %t.trace && env WEFT=trace:dir=%t.trace,values=all %t
// RUN: %{run} hidden && %replay --bare | FileCheck %s
// RUN: %{run} trimmed && %{run} unmapped && %{run} flickering
// RUN: %{run} trimmed arena && %{run} flickering arena
// RUN: %weft_cc -O1 -w -pthread -static --weft-scope=show %s -o %t.static
// RUN: %{run}.static flickering arena

// Where the kernel's copy is refused, values are just as right and safe, and no descriptor stays open.
// RUN: export REFUSE=1 && %{run} hidden && %replay --bare | FileCheck %s
// RUN: %{run} unmapped && %{run} flickering
// REQUIRES: llvm22
#define _GNU_SOURCE
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { Page = 64 << 10, Rounds = 20000 };

static _Alignas(Page) char data[2 * Page];
static char *_Atomic target;
static atomic_bool isOver;

void show(const char *text) {}

static void showBesideHiddenPage(char *pages) {
  memset(pages, 'x', 2 * Page);
  show(strcpy(pages + Page, "before"));
  syscall(SYS_mprotect, pages + Page, Page, PROT_NONE);
  show(pages + Page - 2);
  show(pages + Page);
  syscall(SYS_mprotect, pages + Page, Page, PROT_READ | PROT_WRITE);
}

static void *showInOwnHeap(void *unused) {
  showBesideHiddenPage(aligned_alloc(Page, 2 * Page));
  return NULL;
}

static void runThread(void *(*run)(void *)) {
  pthread_t thread;
  pthread_create(&thread, NULL, run, NULL);
  pthread_join(thread, NULL);
}

static void hidden(void) {
  _Alignas(Page) char stack[2 * Page];
  showBesideHiddenPage(data);
  showBesideHiddenPage(stack);
  showInOwnHeap(NULL);
  runThread(showInOwnHeap);
  // CHECK-COUNT-4: show(text="before"){{[[:space:]]+}}show(text="xx"...){{[[:space:]]+}}show(text=<unreadable
}

static void refuseKernelCopies(void) {
  struct sock_filter filter[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                 BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 0, 1),
                                 BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                                 BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, filter});
}

static int lowestFreeDescriptor(void) {
  const int descriptor = dup(1);
  close(descriptor);
  return descriptor;
}

static void trim(void) {
  char *const block = malloc(4 * Page);
  target = memset(block + 3 * Page, 'x', 300);
  free(block);
  malloc_trim(0);
}

static void unmap(void) {
  target = mmap(NULL, Page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  munmap(target, Page);
}

static void flicker(void) {
  static int isHidden;
  if (!target)
    target = memset(aligned_alloc(Page, Page), 'x', Page);
  mprotect(target, Page, (isHidden ^= 1) ? PROT_NONE : PROT_READ);
}

static void (*disturb)(void);

static void *keepDisturbing(void *unused) {
  while (!isOver)
    disturb();
  return NULL;
}

static void *keepShowing(void *unused) {
  while (!target) {
  }
  for (int round = 0; round < Rounds; ++round)
    show(target);
  isOver = 1;
  return NULL;
}

int main(int argc, char **argv) {
  const int firstFree = lowestFreeDescriptor();
  if (getenv("REFUSE"))
    refuseKernelCopies();
  mallopt(M_MMAP_THRESHOLD, 16 * Page);
  if (strcmp(argv[1], "hidden") == 0) {
    hidden();
  } else {
    disturb = argv[1][0] == 't' ? trim : argv[1][0] == 'u' ? unmap : flicker;
    const int inArena = argc > 2;
    pthread_t thread;
    pthread_create(&thread, NULL, inArena ? keepDisturbing : keepShowing, NULL);
    (inArena ? keepShowing : keepDisturbing)(NULL);
    pthread_join(thread, NULL);
  }
  return lowestFreeDescriptor() != firstFree;
}

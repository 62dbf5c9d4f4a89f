// One system call reads all that lies equally many pointers away from a call's arguments.
// REQUIRES: llvm22, x86_64
// RUN: %weft_cxx -O1 -w --weft-scope='show*' %s -o %t
// RUN: rm -rf %t.trace && mkdir %t.trace && env WEFT=trace:dir=%t.trace,values=all %t \
// RUN:   | FileCheck %s --check-prefix=CALLS
// RUN: %replay --bare | FileCheck %s
#include <csignal>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <string>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/ucontext.h>
#include <unistd.h>
#include <vector>

static volatile int reads;

void showTexts(const char *a, const char *b, const char *c) {}
void showStrings(const std::string &a, const std::string &b, const std::string &c) {}
void showList(const std::vector<const char *> &list) {}

// The filter lets the call through if its first argument has high bits, which the kernel ignores.
static void count(int, siginfo_t *, void *context) {
  greg_t *const saved = static_cast<ucontext_t *>(context)->uc_mcontext.gregs;
  reads = reads + 1;
  const long result = syscall(SYS_process_vm_readv, saved[REG_RDI] | 1L << 32, saved[REG_RSI],
                              saved[REG_RDX], saved[REG_R10], saved[REG_R8], 0L);
  saved[REG_RAX] = result < 0 ? -errno : result;
}

static void countReads() {
  struct sigaction action = {};
  action.sa_sigaction = count;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGSYS, &action, nullptr);
  sock_filter filter[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                          BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 0, 3),
                          BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args) + 4),
                          BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0, 0, 1),
                          BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
                          BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const sock_fprog program{6, filter};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

// Each on a page of its own, so that no read covers two.
static void *page() { return aligned_alloc(4096, 4096); }
static char *text(const char *from) { return strcpy(static_cast<char *>(page()), from); }

static std::string &string(const char *from) {
  auto &result = *new (page()) std::string(from);
  result.reserve(5000);
  return result;
}

static void tell(const char *what) {
  std::printf("%s: %d\n", what, reads);
  reads = 0;
}

int main() {
  countReads();
  showTexts("a", "b", nullptr);
  tell("literals");
  // CALLS: literals: 0
  showTexts(text("a"), text("b"), text("c"));
  tell("texts");
  // CALLS-NEXT: texts: 1
  // CHECK: showTexts(a="a", b="b", c="c")
  showTexts(text("a"), reinterpret_cast<char *>(0x1000), text("c"));
  tell("one unreadable");
  // CALLS-NEXT: one unreadable: 2
  // CHECK-NEXT: showTexts(a="a", b=<unreadable 0x1000>, c="c")
  showStrings(string("a"), string("b"), string("c"));
  tell("strings");
  // CALLS-NEXT: strings: 2
  // CHECK-NEXT: showStrings(a="a", b="b", c="c")
  std::vector<const char *> list;
  for (int number = 0; number < 9; ++number)
    list.push_back(text(std::to_string(number).c_str()));
  showList(list);
  // CHECK-NEXT: showList(list=["0", "1", "2", "3", "4", "5", "6", "7", "8"])
}

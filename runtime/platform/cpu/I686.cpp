// The routines that Cpu.h and Stacks.h declare, for 32-bit x86.
#if defined(__i386__)

#include "runtime/platform/Cpu.h"

#include <cstddef>

#define WEFT_PUSH(name) "push %" #name "; .cfi_adjust_cfa_offset 4; .cfi_rel_offset %" #name ", 0\n"
#define WEFT_POP(name) "pop %" #name "; .cfi_adjust_cfa_offset -4; .cfi_restore %" #name "\n"
// After this, the first argument is at 20(%esp).
#define WEFT_SAVE WEFT_PUSH(ebp) WEFT_PUSH(edi) WEFT_PUSH(esi) WEFT_PUSH(ebx)
#define WEFT_RETURN WEFT_POP(ebx) WEFT_POP(esi) WEFT_POP(edi) WEFT_POP(ebp) "ret\n"

WEFT_ASSEMBLY_FUNCTION(weftEnterKernel, WEFT_SAVE R"(
  mov 24(%esp), %eax
  mov (%eax), %ebx; mov 4(%eax), %ecx; mov 8(%eax), %edx
  mov 12(%eax), %esi; mov 16(%eax), %edi; mov 20(%eax), %ebp
  mov 20(%esp), %eax; int $0x80
)" WEFT_RETURN);

// The system calls are clone (120) and exit (1).
WEFT_ASSEMBLY_FUNCTION(weftClone, WEFT_SAVE R"(
  mov 24(%esp), %ecx; sub $16, %ecx
  mov 36(%esp), %eax; mov %eax, (%ecx)
  mov 20(%esp), %ebx; mov 28(%esp), %edx; xor %esi, %esi; mov %edx, %edi; mov 32(%esp), %ebp
  mov $120, %eax; int $0x80
  test %eax, %eax; jz 1f
)" WEFT_RETURN R"(
1: .cfi_undefined %eip
  mov %ebp, %eax; xor %ebp, %ebp; call *%eax
  mov %eax, %ebx; mov $1, %eax; int $0x80)");

WEFT_ASSEMBLY_FUNCTION(weftCallOnStack, WEFT_PUSH(ebp) R"(
  mov %esp, %ebp; .cfi_def_cfa_register %ebp
  mov 16(%ebp), %eax; lea -12(%eax), %esp
  push 8(%ebp); call *12(%ebp)
  leave; .cfi_def_cfa %esp, 4; .cfi_restore %ebp
  ret)");

// A plain 64-bit integer is aligned to only 4 bytes here, so Clang leaves atomic access to one to
// libatomic. That would use locks, which neither a signal handler nor the writer's process can share.
// The CPU's own instructions are atomic within a cache line, and the runtime's words lie in one.
using Word [[gnu::aligned(8), gnu::may_alias]] = std::uint64_t;
using Value [[gnu::may_alias]] = std::uint64_t;

void loadWord(std::size_t, Word *word, Value *result, int) asm("__atomic_load");
void storeWord(std::size_t, Word *word, Value *value, int) asm("__atomic_store");
void exchangeWord(std::size_t, Word *word, Value *value, Value *old, int) asm("__atomic_exchange");
bool replaceWord(std::size_t, Word *word, Value *expected, Value *value, int,
                 int) asm("__atomic_compare_exchange");

void loadWord(std::size_t, Word *word, Value *result, int) {
  *result = __atomic_load_n(word, __ATOMIC_SEQ_CST);
}

void storeWord(std::size_t, Word *word, Value *value, int order) {
  __atomic_store_n(word, *value, order);
}

void exchangeWord(std::size_t, Word *word, Value *value, Value *old, int) {
  *old = __atomic_exchange_n(word, *value, __ATOMIC_SEQ_CST);
}

bool replaceWord(std::size_t, Word *word, Value *expected, Value *value, int, int) {
  return __atomic_compare_exchange_n(word, expected, *value, false, __ATOMIC_SEQ_CST,
                                     __ATOMIC_SEQ_CST);
}

#endif

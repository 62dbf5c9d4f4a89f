// Each option holds the optimiser back from the functions that it names, and from no others.
// DEFINE: %{cxx} = %clangxx -O2 -fplugin=%plugin -fplugin-arg-weft-scope=none %s
// DEFINE: %{ir} = %{cxx} -S -emit-llvm -o -
// RUN: %fresh

// With everything selected, and even while it is watched, the object file is the same.
// RUN: %clangxx -O2 -g -c %s -o plain.o
// RUN: env WEFT_OPTIMIZE=all WEFT_INLINE_CALLERS=all WEFT_INLINE_CALLEES=all WEFT_LIST=names \
// RUN:   WEFT_SKIP_PASS=licm:none WEFT_EXPLAIN=all %{cxx} -g -c -o all.o 2> /dev/null
// RUN: cmp plain.o all.o
// RUN: cat names/control.cpp.*.txt | FileCheck %s --check-prefix=LIST --match-full-lines
// LIST:      first
// LIST-NEXT: forced
// LIST-NEXT: second
// LIST-NEXT: shop::Cart::total
// LIST-NEXT: shop::Cart::weight
// LIST-NEXT: small
// LIST-NEXT: tiny

// RUN: %{ir} -Os -fplugin-arg-weft-optimize=class:shop::Cart,-*::weight \
// RUN:   | FileCheck %s --check-prefix=ONLY
// ONLY:      Function Attrs: {{.*}}optsize
// ONLY-NEXT: define {{.*}}total
// ONLY-NOT:    alloca
// ONLY:      Function Attrs: {{.*}}optnone
// ONLY-NEXT: define {{.*}}weight
// ONLY-NEXT:   alloca
// ONLY-NOT:    call {{.*}}forced

// The same from the environment, by name alone.
// RUN: env WEFT_SCOPE=none WEFT_OPTIMIZE=shop::Cart::total \
// RUN:   %clangxx -Os -fpass-plugin=%plugin %s -S -emit-llvm -o - | FileCheck %s --check-prefix=ONLY

// RUN: %{ir} '-fplugin-arg-weft-skip-pass=loop-vectorize:*::total;inline:first' \
// RUN:   | FileCheck %s --check-prefixes=SKIP,CALLERS
// SKIP:     define {{.*}}total
// SKIP-NOT:   x i32>
// SKIP:     define {{.*}}weight
// SKIP:       x i32>

// RUN: %{ir} -fplugin-arg-weft-inline-callers=-first | FileCheck %s --check-prefix=CALLERS
// CALLERS:     define {{.*}}first
// CALLERS-NOT:   call {{.*}}forced
// CALLERS:       call {{.*}}small
// CALLERS:       call {{.*}}tiny
// CALLERS:     define {{.*}}second
// CALLERS-NOT:   call
// CALLERS:       ret i32

// RUN: %{ir} -fplugin-arg-weft-inline-callees=small | FileCheck %s --check-prefix=CALLEES
// CALLEES:     define {{.*}}first
// CALLEES-NOT:   call {{.*}}{{small|forced}}
// CALLEES:       call {{.*}}tiny

// A loop pass of the back end, left out for the second of two functions with loops.
// RUN: %{cxx} -fno-vectorize -fno-unroll-loops -fplugin-arg-weft-skip-pass=loop-reduce:*::weight \
// RUN:   -fno-discard-value-names -S -o /dev/null -mllvm -print-after=loop-reduce 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LOOP
// LOOP:     IR Dump After Loop Strength Reduction
// LOOP:       %lsr.iv
// LOOP:     IR Dump After Loop Strength Reduction
// LOOP-NOT:   %lsr.iv

// RUN: %{cxx} -fplugin-arg-weft-explain=second,tiny -S -o real.s 2> explained
// RUN: FileCheck %s --check-prefix=EXPLAIN --implicit-check-not=first --input-file=explained
// EXPLAIN: *** second before optimisation ***
// EXPLAIN: *** second after sroa ***
// EXPLAIN: *** second after inline ***
// EXPLAIN: *** tiny has no code of its own
// EXPLAIN: *** assembly ***
// EXPLAIN: _Z6secondi:
// DEFINE: %{code} = sed -n '/^_Z6secondi:/,/cfi_endproc/{/^\s[a-z]/p}'
// RUN: %{code} real.s > expected && test -s expected && %{code} explained | diff - expected

// RUN: not %{ir} -fplugin-arg-weft-skip-pass=gnv:first 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: weft: skip-pass: unknown pass 'gnv'
// RUN: not %{ir} -fplugin-arg-weft-skip-pass=lcssa 2>&1 | FileCheck %s --check-prefix=NEEDED
// NEEDED: error: weft: skip-pass: 'lcssa' is needed for correct code

extern int factor;
[[gnu::always_inline]] static inline int forced(int x) { return x ^ factor; }
static int small(int x) { return x * factor; }
static int tiny(int x) { return x + factor; }

namespace shop {
struct Cart {
  int total() const;
  int weight() const;
  const int *items;
  int count;
};

int Cart::total() const {
  int sum = 0;
  for (int index = 0; index < count; ++index)
    sum += items[index] * index * 3;
  return sum;
}

int Cart::weight() const {
  int sum = 0;
  for (int index = 0; index < count; ++index)
    sum += forced(items[index]) * index * 3;
  return sum;
}
} // namespace shop

int first(int x) { return tiny(small(forced(x))); }
int second(int x) { return small(tiny(x)); }

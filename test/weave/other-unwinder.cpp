// With LLVM's unwinder linked in, a call through the trampoline still ends as a throw.
// REQUIRES: llvm22
// DEFINE: %{build} = %weft_cxx -O2 %libcxx --rtlib=compiler-rt --unwindlib=libunwind -static-libgcc
// RUN: %{build} %s -o %t && %record %t && %replay --bare | FileCheck %s
// RUN: %{build} --weft-light %s -o %t && %record %t && %replay --bare | FileCheck %s

[[gnu::noinline]] int fail(int count) {
  if (count > 0)
    throw count;
  return count;
}

[[gnu::noinline]] int middle(int count) { return fail(count) + 1; }

int main(int count, char ** /*words*/) {
  try {
    return middle(count);
  } catch (int) {
    return 0;
  }
}

// CHECK: threw{{.*}} // middle

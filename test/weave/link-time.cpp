// Link-time optimisation keeps one site for a shared inline function, and one for each of two
// static functions with the same name.
// DEFINE: %{flags} =
// DEFINE: %{check} = %weft_cxx -O2 %{flags} -DOTHER -c %s -o %t.o && \
// DEFINE:   %weft_cxx -O2 %{flags} -fuse-ld=lld %s %t.o -o %t && %record %t && \
// DEFINE:   %replay --bare --no-fold | FileCheck %s
// REDEFINE: %{flags} = -flto
// RUN: %{check}
// REDEFINE: %{flags} = -flto=thin
// RUN: %{check}
// REDEFINE: %{flags} = -flto --weft-light
// RUN: %{check}
// REDEFINE: %{flags} = -flto=thin --weft-light -fPIC
// RUN: %{check}

inline volatile int sink;

[[gnu::noinline]] inline void shared() { sink = 1; }
[[gnu::noinline]] static void own() { shared(); }
[[gnu::noinline]] void other();

#ifdef OTHER
void other() { own(); }
#else
int main() {
  own();
  other();
}
#endif

// CHECK:      main() {
// CHECK-NEXT:   own() {
// CHECK-NEXT:     shared()
// CHECK-NEXT:   }
// CHECK-NEXT:   other() {
// CHECK-NEXT:     own() {
// CHECK-NEXT:       shared()
// CHECK-NEXT:     }

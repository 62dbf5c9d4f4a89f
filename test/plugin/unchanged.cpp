// With nothing to weave, the output is the plain compiler's, byte for byte. Woven output does not
// vary between runs.
// DEFINE: %{flags} = -O2 -g -c %s
// DEFINE: %{weft} = %clangxx -fplugin=%plugin -fpass-plugin=%plugin %{flags}
// RUN: %clangxx %{flags} -o %t.plain.o
// RUN: env WEFT_SCOPE=none %{weft} -o %t.o && cmp %t.plain.o %t.o
// RUN: env WEFT_WEAVE=off %{weft} -fplugin-arg-weft-scope=all -o %t.o && cmp %t.plain.o %t.o
// RUN: %{weft} -o %t.o && not cmp -s %t.plain.o %t.o

// RUN: %{weft} -O0 -emit-llvm -o %t.1.bc && %{weft} -O0 -emit-llvm -o %t.2.bc && cmp %t.1.bc %t.2.bc

struct Base {
  virtual ~Base();
};
struct Derived : Base {
  explicit Derived(int count);
  ~Derived() override;
  int total;
};

Derived::Derived(int count) {
  static int made = 0;
  total = count + ++made;
}
Derived::~Derived() {}

// Types are spelled by the same rules inside functions, arrays and member pointers, and a type that
// doubles at each level takes no exponential time.
// RUN: %weft_cxx %s -o %t && weft sites %t | FileCheck %s

template <class T, class Count = int> struct Box {};
namespace shop {
inline namespace v2 {
struct Item {};
} // namespace v2
} // namespace shop

template <class T> void use() {}
template <class Left, class Right> struct Pair {};
template <int Depth> struct Tree {
  using Half = typename Tree<Depth - 1>::Class;
  using Class = Pair<Half, Half>;
  using Inner = typename Tree<Depth - 1>::Function;
  using Function = void (*)(Inner, Inner);
};
template <> struct Tree<0> {
  using Class = int;
  using Function = int;
};

// The second base needs a thunk, which has a symbol but no declaration.
struct First {
  virtual void first() {}
};
struct Second {
  virtual void second() {}
};
template <class T> struct Both : First, Second {
  void second() override {}
};
template struct Both<Tree<41>::Class>;

int main() {
  auto lambda = [] {};
  // CHECK-DAG: use<void (main::{lambda#1} *)>()
  use<void(decltype(lambda) *)>();
  // CHECK-DAG: use<const Box<shop::Item> (&)[3]>()
  use<const Box<shop::Item>(&)[3]>();
  // CHECK-DAG: use<char *const *volatile>()
  use<char *const *volatile>();
  // CHECK-DAG: use<void (shop::Item::*const)(int, ...) const noexcept>()
  use<void (shop::Item::*const)(int, ...) const noexcept>();
  // CHECK-DAG: use<int (*(*)(long))[2]>()
  use<int (*(*)(long))[2]>();
  // CHECK-DAG: use<void (Pair<{{.*}}...>
  use<void(Tree<41>::Class)>();
  // CHECK-DAG: use<void (*)({{.*}}(...)
  use<Tree<11>::Function>();
}

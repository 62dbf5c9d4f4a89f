// ThinLTO moves vtables to a module of their own, with the virtual functions that touch no memory.
// DEFINE: %{flags} =
// DEFINE: %{check} = %weft_cxx -O2 -flto=thin -fvisibility=hidden -fuse-ld=lld %{flags} %s -o %t && \
// DEFINE:   %record %t && %replay --bare | FileCheck %s
// REDEFINE: %{flags} = -fwhole-program-vtables
// RUN: %{check}
// REDEFINE: %{flags} = -fwhole-program-vtables --weft-light
// RUN: %{check}
// REDEFINE: %{flags} = -fsanitize=cfi --weft-light
// RUN: %{check}

volatile int sink;

[[gnu::noinline]] int square(int side) { return side * side; }

struct Shape {
  [[gnu::noinline]] virtual void draw() { sink = 1; }
  [[gnu::noinline, gnu::no_instrument_function]] virtual int area(int side) {
    return square(side) + 1;
  }
};

struct Blot : Shape {
  void draw() override { sink = 2; }
  int area(int /*side*/) override { return sink; }
};

int main() {
  Shape shape;
  Blot blot;
  Shape *volatile chosen = sink ? &blot : &shape;
  chosen->draw();
  sink = chosen->area(sink);
}

// CHECK:      Shape::draw()
// CHECK-NEXT: square()

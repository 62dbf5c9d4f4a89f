// class:Base+ follows multiple, virtual and template bases, with no -g and no RTTI. An empty
// destructor keeps its own site when optimised, and each structor has one site.
// RUN: %weft_cxx -O2 -fno-rtti --weft-scope=class:Store+ -Rpass=weft -fno-caret-diagnostics \
// RUN:   -c %s -o %t.o 2>&1 | grep -o 'wove [^ ]*' | LC_ALL=C sort \
// RUN:   | FileCheck %s --match-full-lines --implicit-check-not=wove

struct Store {
  virtual ~Store();
};
struct Other {
  virtual void spin() {}
};
template <class T> struct Shelf : virtual Store {};

struct Depot : Other, Shelf<int> {
  void spin() override;
};
struct Kiosk : Store {
  ~Kiosk() override;
};

void Depot::spin() {}
Kiosk::~Kiosk() {}

// CHECK:      wove Depot::spin
// CHECK-NEXT: wove Depot::~Depot
// CHECK-NEXT: wove Kiosk::~Kiosk
// CHECK-NEXT: wove Shelf<int>::~Shelf

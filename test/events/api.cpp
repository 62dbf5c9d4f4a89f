// Traced blocks, advice on exceptions, and spans in C++.
// REQUIRES: llvm22
// RUN: %weft_cxx -std=c++17 -O0 -Wall -Wextra -Werror %s -o %t && %t | FileCheck %s
// RUN: %record %t | FileCheck %s && %replay --bare -F spans | FileCheck %s --check-prefix=SPANS

#include <cstdio>
#include <pthread.h>
#include <weft/weft.hpp>

struct Cart {
  int items = 0;
  void add() { ++items; }
  void fill() {
    add();
    add();
  }
};

void *elsewhere(void *cart) {
  static_cast<Cart *>(cart)->add();
  return nullptr;
}

struct Detail {
  int code = 7;
};

struct Refused : Detail, virtual std::runtime_error {
  Refused() : std::runtime_error("no stock") {}
};

void refuse() { throw Refused(); }

WEFT_SKIP void print(const char *title, const weft::Footprint &footprint) {
  std::printf("%s:", title);
  for (const weft::Reached &function : footprint.functions())
    std::printf(" %s=%d", function.name(), static_cast<int>(function.calls()));
  std::printf(", %zu objects\n", footprint.objects().size());
}

void blocks() {
  Cart cart, other;
  weft::Footprint inner;
  const weft::Footprint outer = weft::traceBlock([&] {
    cart.add();
    inner = weft::traceBlock([&] { other.fill(); });
    pthread_t thread;
    pthread_create(&thread, nullptr, elsewhere, &cart);
    pthread_join(thread, nullptr);
  });
  print("inner", inner);
  std::printf("outer: %d %d %d\n", static_cast<int>(outer.callsTo("Cart::add")),
              static_cast<int>(outer.callsTo("elsewhere")), outer.objects()[0].address() == &cart);
  // CHECK:      inner: Cart::fill=1 Cart::add=2, 1 objects
  // CHECK-NEXT: outer: 3 0 1

  try {
    weft::traceBlock(refuse);
  } catch (const Refused &) {
    cart.fill();
  }
  print("next", weft::traceBlock([&] { cart.add(); }));
  // CHECK-NEXT: next: Cart::add=1, 1 objects
}

void refuseAndCatch() {
  try {
    refuse();
  } catch (const std::exception &) {
    std::puts("handled");
  }
}

void exceptions() {
  const auto show = [](const weft::ExceptionEvent &event) {
    std::printf("%d %s %s in %s, %d %d\n", event.step(), event.type(), event.what(),
                event.function().name(), event.as<Detail>()->code, event.as<int>() != nullptr);
  };
  {
    const weft::Advice byType = weft::onException("exception:std::exception+", show);
    const weft::Advice never = weft::onException("exception:std::exception", show);
    refuseAndCatch();
  }
  // CHECK-NEXT: 1 Refused no stock in refuse, 7 0
  // CHECK-NEXT: 5 Refused no stock in refuseAndCatch, 7 0
  // CHECK-NEXT: handled
  {
    const weft::Advice byFunction = weft::onException("refuse", show);
    const weft::Advice after =
        weft::after("refuse", [](weft::Call &call) { std::puts(weft::exceptionOf(call)->type()); });
    refuseAndCatch();
  }
  // CHECK-NEXT: 1 Refused no stock in refuse, 7 0
  // CHECK-NEXT: 4 Refused no stock in refuse, 7 0
  // CHECK-NEXT: {{^}}Refused
  // CHECK-NEXT: handled
  refuseAndCatch();
  // CHECK-NEXT: handled
}

void spans() {
  const weft::Span span(std::string("batch ") + "1");
  weft::counter("size", size_t{3});
  weft::mark("done");
  // SPANS:      [begin] batch 1
  // SPANS-NEXT: [counter] size = 3
  // SPANS-NEXT: [mark] done
  // SPANS-NEXT: [end] batch 1
}

int main() {
  blocks();
  exceptions();
  spans();
}

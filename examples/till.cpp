// Makes the sale on each line of its input, such as `outlet 3`. Build it with shop/shop.cpp.
// docs/recipes.md finds its two faults: a rare slow sale, and a crash on a store that it lacks.
#include "shop/shop.h"

#include <cassert>
#include <chrono>
#include <iostream>
#include <memory>
#include <string>
#include <thread>

class Journal {
public:
  void record() {
    if (++entries_ % 10000 == 0)
      rotate();
  }

private:
  // The sleep stands for a slow disk.
  static void rotate() { std::this_thread::sleep_for(std::chrono::milliseconds(200)); }

  long entries_ = 0;
};

static std::unique_ptr<shop::Store> openStore(const std::string &name) {
  if (name == "retail")
    return std::make_unique<shop::RetailStore>();
  if (name == "outlet")
    return std::make_unique<shop::OutletStore>();
  return nullptr;
}

static bool sell(const std::string &storeName, int count, Journal &journal) {
  const std::unique_ptr<shop::Store> store = openStore(storeName);
  assert(store);
  shop::Db db;
  shop::Cart cart(*store, db);
  journal.record();
  return cart.add(count) && cart.checkout();
}

int main() {
  Journal journal;
  std::string storeName;
  int count = 0;
  for (long line = 1; std::cin >> storeName >> count; ++line)
    if (!sell(storeName, count, journal)) {
      std::cerr << "line " << line << ": not sold\n";
      return 1;
    }
}

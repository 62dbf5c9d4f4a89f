// Fills a cart and pays for it. The third item is out of stock.
#include "shop.h"

#include <cstdio>

int main() {
  shop::OutletStore store;
  shop::Db db;
  shop::Cart cart(store, db);
  for (const int count : {2, 3, 50})
    if (!cart.add(count))
      std::printf("cannot add %d\n", count);
  if (!cart.checkout()) {
    std::puts("the order was not saved");
    return 1;
  }
  std::printf("paid %d for %d items\n", db.total(), cart.size());
}

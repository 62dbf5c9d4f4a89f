#include "shop.h"

namespace shop {

bool Db::write(int amount) {
  total_ += amount;
  return true;
}

void Store::reserve(int count) {
  if (count > stock_)
    throw OutOfStock{count - stock_};
  stock_ -= count;
}

int RetailStore::price(int count) const { return 30 * count; }

int OutletStore::price(int count) const { return RetailStore::price(count) * 4 / 5; }

bool Cart::add(int count) {
  try {
    store_.reserve(count);
  } catch (const OutOfStock &) {
    return false;
  }
  counts_.push_back(count);
  return true;
}

bool Cart::checkout() {
  int amount = 0;
  for (const int count : counts_)
    amount += store_.price(count);
  return db_.write(amount);
}

} // namespace shop

// A small shop, with a class hierarchy, values and an exception for Weft to show.
#pragma once

#include <vector>

namespace shop {

struct OutOfStock {
  int missing;
};

class Db {
public:
  bool write(int amount);
  int total() const { return total_; }

private:
  int total_ = 0;
};

class Store {
public:
  virtual ~Store() = default;
  virtual int price(int count) const = 0;
  // Throws OutOfStock.
  void reserve(int count);

private:
  int stock_ = 10;
};

class RetailStore : public Store {
public:
  int price(int count) const override;
};

class OutletStore : public RetailStore {
public:
  int price(int count) const override;
};

class Cart {
public:
  Cart(Store &store, Db &db) : store_(store), db_(db) {}

  // False if the store has too few.
  bool add(int count);
  // False if the order could not be saved.
  bool checkout();
  int size() const { return static_cast<int>(counts_.size()); }

private:
  Store &store_;
  Db &db_;
  std::vector<int> counts_;
};

} // namespace shop

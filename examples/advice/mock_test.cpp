// Mocks shop::Db::write, which is not virtual, and watches Store::reserve, in a GoogleTest test.
#include "../shop/shop.h"

#include <gtest/gtest.h>
#include <weft/weft.hpp>

TEST(Cart, ReportsAFailedWrite) {
  shop::RetailStore store;
  shop::Db db;
  shop::Cart cart(store, db);
  cart.add(2);

  int written = 0;
  const weft::Advice diskFull = weft::mock("shop::Db::write", [&](int amount) {
    written = amount;
    return false;
  });

  EXPECT_FALSE(cart.checkout());
  EXPECT_EQ(written, 60);
  EXPECT_EQ(db.total(), 0);
}

TEST(Cart, StaysEmptyWhenOneStoreRunsOut) {
  shop::RetailStore empty, full;
  shop::Db db;
  const weft::Advice soldOut = weft::mock(
      "shop::Store::reserve", [](int count) { throw shop::OutOfStock{count}; },
      weft::onObject(empty));

  EXPECT_FALSE(shop::Cart(empty, db).add(1));
  EXPECT_TRUE(shop::Cart(full, db).add(1));
}

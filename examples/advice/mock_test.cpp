// Mocks and spies on methods that are not virtual, in GoogleTest, with gMock's expectations.
#include "../shop/shop.h"

#include <gmock/gmock.h>
#include <weft/weft.hpp>

struct Checkout : testing::Test {
  shop::RetailStore store;
  shop::Db db;
  shop::Cart cart{store, db};
  const weft::Advice noDisk = weft::mock<&shop::Db::write>([] { return true; });
};

TEST_F(Checkout, ReportsAFailedWrite) {
  const auto diskFull = weft::mock<&shop::Db::write>([] { return false; });
  const auto writes = weft::spy<&shop::Db::write>();
  cart.add(2);

  EXPECT_FALSE(cart.checkout());
  EXPECT_THAT(writes.calls(), testing::ElementsAre(std::tuple(60)));
  EXPECT_EQ(db.total(), 0);
}

TEST_F(Checkout, ReservesBeforeItWrites) {
  testing::MockFunction<void(int)> reserve;
  testing::MockFunction<bool(int)> write;
  const auto reserving = weft::mock<&shop::Store::reserve>(reserve.AsStdFunction());
  const auto writing = weft::mock<&shop::Db::write>(write.AsStdFunction());

  const testing::InSequence inOrder;
  EXPECT_CALL(reserve, Call(testing::Gt(100))).Times(2);
  EXPECT_CALL(write, Call(15000)).WillOnce(testing::Return(true));

  cart.add(200);
  cart.add(300);
  EXPECT_TRUE(cart.checkout());
}

TEST_F(Checkout, StaysEmptyWhenOneStoreRunsOut) {
  shop::RetailStore empty;
  const auto soldOut = weft::mock<&shop::Store::reserve>(
      [](int count) { throw shop::OutOfStock{count}; }, weft::onObject(empty));

  EXPECT_FALSE(shop::Cart(empty, db).add(1));
  EXPECT_TRUE(cart.add(1));
}

// It shows that an expectation that is not met fails the test.
TEST_F(Checkout, DISABLED_ExpectsAnotherAmount) {
  testing::MockFunction<bool(int)> write;
  const auto writing = weft::mock<&shop::Db::write>(write.AsStdFunction());
  EXPECT_CALL(write, Call(1));
  cart.checkout();
}

// Checks a class's invariant after each public method that may change the object.
#include <weft/weft.hpp>

#include <cstdio>

class Account {
public:
  void deposit(int amount) { balance_ += amount; }
  void withdraw(int amount) { balance_ -= amount; }
  // The balance is below zero for a moment, which no caller can see.
  void exchange(int out, int in) {
    withdraw(out);
    deposit(in);
  }
  bool isValid() const { return balance_ >= 0; }

private:
  int balance_ = 0;
};

int main() { // NOLINT(bugprone-exception-escape): a mistake in the pointcut should end it.
  const weft::Advice invariant = weft::after(
      "class:Account+&is:public&!is:const&!is:static&!is:destructor",
      [](weft::Call &call) {
        if (call.returned() && !call.self<Account>().isValid())
          std::printf("%s broke the invariant\n", call.function().name());
      },
      weft::outermost);

  Account account;
  account.exchange(5, 7);
  account.withdraw(3);
}

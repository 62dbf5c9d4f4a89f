// is:, returns:, takes:, &! and typedefs give one answer when compiling, listing, running and viewing.
// RUN: %fresh
// RUN: %weft_cxx %s -o whole && %record ./whole
// RUN: %weft_cxx --weft-light %s -o light
// RUN: sed -n 's|^// SELECTS: ||p' %s | %S/Inputs/same-answer.sh %trace %weft_cxx %s

// SELECTS: class:Account+&is:public&!is:const = Account ~Account deposit open Savings ~Savings fee
// SELECTS: is:private,is:protected = audit fee
// SELECTS: is:virtual&!is:destructor = fee fee
// SELECTS: is:static,is:const = open balance local
// SELECTS: is:constructor&!class:Savings = Account
// SELECTS: returns:Cents,returns:Account *+ = balance fee fee open
// SELECTS: takes:Account = show
// SELECTS: takes:Account+ = show close adopt
// SELECTS: takes:Account&+&!adopt,takes:Savings&&!show = close
// SELECTS: show(const Account &, FILE *out),takes:Handle = show local

// The builds that lack these facts say so.
// RUN: not weft map whole is:public 2>&1 | FileCheck %s --check-prefix=MAP
// MAP: 'is:public' needs {{.*}}declarations
// RUN: not trace-dump replay -F 'shop::*&!is:const' %root/test/format/Inputs/version-1.weft 2>&1 | FileCheck %s --check-prefix=OLD
// OLD: 'shop::*&!is:const' needs facts that this trace lacks
#include <cstdio>

using Cents = long;
using Stream = FILE *;
using Handle = Stream;

class Account {
public:
  Account() { audit(); }
  virtual ~Account() = default;
  void deposit(Cents amount) { balance_ += amount - fee(); }
  Cents balance() const { return balance_; }
  static struct Savings *open();

protected:
  virtual Cents fee() { return 1; }

private:
  void audit() {}
  Cents balance_ = 0;
};

struct Savings : Account {
  Cents fee() override { return Account::fee() - 1; }
};

Savings *Account::open() { return new Savings; }
void show(const Account &account, FILE *out) { std::fprintf(out, "%ld\n", account.balance()); }
void close(Savings &savings) { savings.deposit(1); }
void adopt(Savings *savings) { delete savings; }
static void local(Handle /*unused*/) {}

int main() {
  Savings *savings = Account::open();
  close(*savings);
  show(*savings, stdout);
  adopt(savings);
  local(stdout);
}

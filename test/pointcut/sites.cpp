// `weft sites` lists a stripped binary, and a pointcut gets the same answer there as when compiling.
// RUN: %fresh
// RUN: %weft_cxx %s -o whole && llvm-strip whole
// RUN: weft sites whole | FileCheck %s --check-prefix=ALL
// RUN: echo 'class:shop::Store+, -*::operator*   # not the product' > rules
// RUN: echo 'largest<long>, main::{lambda}::*, shop::add(const Item &)' >> rules
// RUN: weft sites whole @rules > viewed
// RUN: FileCheck %s --check-prefix=SOME --implicit-check-not='{{^exact }}' < viewed
// RUN: %weft_cxx --weft-scope=@rules %s -o part && weft sites part | diff - viewed
// RUN: weft sites --format=json whole 'program&shop::Outlet::price' | python3 -m json.tool --compact \
// RUN:   | FileCheck %s --check-prefix=JSON
// RUN: not weft sites whole shop::Store::prise 2>&1 | FileCheck %s --check-prefix=TYPO

// RUN: %weft_cxx --weft-light --weft-gate=branch %s -o light && weft sites light main | grep '^light  branch'
// RUN: %if x86_64 || aarch64 %{ %weft_cxx --weft-light %s -o light && weft sites light main | grep '^light  patch' %}

// ALL-DAG: exact branch shop::Store::operator*() const {{.*}}sites.cpp:[[#]]
// ALL-DAG: exact branch largest<int>(int, int)
// ALL-DAG: exact branch shop::add(int)

// SOME: exact branch largest<long>(long, long)
// SOME: exact branch main::{lambda#1}::operator()() const
// SOME: exact branch shop::Outlet::price() const
// SOME: exact branch shop::Store::price() const
// SOME: exact branch shop::add(const shop::Item &)

// JSON: {"sites":[{"name":"shop::Outlet::price","parameters":"() const",
// JSON-SAME: "kind":"exact",{{.*}}"classes":["shop::Outlet","shop::Store"]

// TYPO: weft: 'shop::Store::prise' matched nothing; nearest: shop::Store::price

namespace shop {
inline namespace v2 {
struct Item {};
struct Store {
  int price() const { return 1; }
  int operator*() const { return 2; }
};
} // namespace v2
namespace {
struct Outlet : Store {
  int price() const { return 3; }
};
} // namespace
int add(int count) { return count; }
int add(const Item &) { return 1; }
} // namespace shop

template <class T> T largest(T left, T right) { return left < right ? right : left; }

int main() {
  const auto price = [] { return shop::Outlet().price() + shop::Store().price() + *shop::Store(); };
  return largest(price(), shop::add(1)) == largest<long>(shop::add(shop::Item()), 6) ? 0 : 1;
}

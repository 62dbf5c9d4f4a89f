// Types are named as in the source. Messages need values=, and what() runs only when asked for.
// RUN: %weft_cxx -O1 %s -o %t && %fresh
// RUN: %record %t | grep -x '0 calls' && %replay --bare | FileCheck %s --implicit-check-not='("'
// RUN: env 'WEFT=trace:exception:*,values=all,max-text=12' %t | grep -x '0 calls'
// RUN: trace-dump --bare | FileCheck %s --check-prefix=STORED
// RUN: trace-dump export --format=events | python3 -m json.tool --json-lines > /dev/null
// RUN: %fresh && env 'WEFT=trace:values=exception:shop::Own,what=call' %t | grep -x '[1-9] calls'
// RUN: trace-dump --bare | FileCheck %s --check-prefix=CALLED
// RUN: env WEFT=trace:what=call not %t 2>&1 | grep 'add values='
// RUN: env WEFT=trace:values=all,what=yes not %t 2>&1 | grep 'expected stored or call'

#include <fstream>
#include <stdexcept>
#include <stdio.h>
#include <string>

static int calls;

namespace shop {
inline namespace v2 {

struct Own : std::exception {
  const char *what() const noexcept override {
    ++calls;
    return "own text";
  }
};

template <class T, int Size, bool Flag> struct Box {
  struct Full {};
};

} // namespace v2

namespace {
enum class Code { Bad };
} // namespace

} // namespace shop

template <class T> void raise(T thrown) {
  try {
    throw thrown;
  } catch (...) {
    return;
  }
}

static void local(const char * /*unused*/, const std::string & /*unused*/) {
  struct Mine {};
  raise(Mine{});
}

int main() {
  raise(std::invalid_argument("a \"long\"\x1b message"));
  // CHECK:  [thrown] std::invalid_argument in
  // STORED: [thrown] std::invalid_argument("a \"long\"\x1b me"...) in
  // CALLED: [thrown] std::invalid_argument in

  raise(shop::Own());
  // CHECK:  [thrown] shop::Own in
  // STORED: [thrown] shop::Own in
  // CALLED:     [thrown] shop::Own("own text") in
  // CALLED-NOT: shop::Own::what

  raise("literal");
  raise(reinterpret_cast<const char *>(16));
  // CHECK:  [thrown] const char * in
  // STORED: [thrown] const char *("literal") in
  // STORED: [thrown] const char * in

  raise(std::string("text"));
  // CHECK: [thrown] std::basic_string<char> in
  raise(shop::Box<shop::Own *, -3, true>::Full{});
  // CHECK: [thrown] shop::Box<shop::Own *, -3, true>::Full in
  raise(shop::Code::Bad);
  // CHECK: [thrown] shop::Code in
  raise(1UL);
  // CHECK: [thrown] unsigned long in
  local("", "");
  // CHECK: [thrown] local::Mine in

  // Its type_info is of a class of libstdc++'s own.
  try {
    std::ifstream("/no/such/file").exceptions(std::ios::failbit);
  } catch (...) {
    puts("no file");
  }
  // STORED: [caught] std::__ios_failure("basic_ios::c"...) in main

  try {
    std::throw_with_nested(std::range_error("inner"));
  } catch (const std::exception &) {
    printf("%d calls\n", calls);
  }
  // CHECK:  [caught] std::_Nested_exception<std::range_error> in main
  // STORED: [caught] std::_Nested_exception<std::range_error>("inner") in main
}

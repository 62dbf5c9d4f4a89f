// A real library's keys and its parse error show as text.
// REQUIRES: long, llvm22
// RUN: %weft_cxx --weft-scope='all,-system,namespace:nlohmann' %s -o %t && %fresh
// RUN: weft run --values %t 2>&1 | FileCheck %s

#include <nlohmann/json.hpp>

int main() {
  try {
    return static_cast<int>(nlohmann::json::parse(R"({"pear": 2, "plum": tru})").size());
  } catch (const nlohmann::json::parse_error &) {
    return 0;
  }
}

// CHECK: ::key({{.*}}val="pear")
// CHECK: ::key({{.*}}val="plum")
// CHECK: [caught] nlohmann::detail::parse_error("[json.exception.parse_error.101] parse error at line 1, column 24: {{.*}}") in main

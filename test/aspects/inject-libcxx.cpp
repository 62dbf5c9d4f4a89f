// `inject` throws, and makes strings and error codes, in a program that uses libc++.
// RUN: %weft_cxx -std=c++17 %libcxx %s -o %t
// RUN: env WEFT='inject:name,return="short";inject:code,return=EIO;inject:work,throw=std::length_error' %t | FileCheck %s
// CHECK: short 5 generic injected by Weft
#include <cstdio>
#include <stdexcept>
#include <string>
#include <system_error>

std::string name() { return {}; }
std::error_code code() { return {}; }
void work() {}

int main() {
  try {
    work();
  } catch (const std::length_error &error) {
    std::printf("%s %d %s %s\n", name().c_str(), code().value(), code().category().name(),
                error.what());
  }
}

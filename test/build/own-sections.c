// Collecting dead sites does not cost a program the sections that it finds by their bounds.
// REQUIRES: llvm22
// RUN: weft-cc -fuse-ld=bfd -ffunction-sections -fdata-sections -Wl,--gc-sections %s -o %t && %t

__attribute__((section("numbers"))) int first = 1;
__attribute__((section("numbers"))) int second = 2;
extern int __start_numbers[] __attribute__((weak)), __stop_numbers[] __attribute__((weak));

int main(void) { return __stop_numbers - __start_numbers == 2 ? 0 : 1; }

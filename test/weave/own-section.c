// A section that the program names still starts with its function.
// RUN: %weft_cc -O2 %s -o %t && %t && %record %t
// RUN: %weft_cc -O2 --weft-light %s -o %t && %t && %record %t

__attribute__((section("plugins"), used)) int answer(void) { return 42; }

int first(void) __asm__("__start_plugins");

int main(void) { return first() != 42; }

// Lists the inlined copies in this program, then asks which functions it is in.
//
//   weft-cc -O2 -g examples/code_map.c -o code_map && ./code_map
#include <weft/code.h>

#include <stdio.h>

static void printRegion(const weft_code_region *region, void *context) {
  if (region->function->binary->is_program && region->inlined_into)
    fprintf(context, "%zu bytes of %s are in %s\n", region->size, region->function->name,
            region->inlined_into->function->name);
}

__attribute__((noinline)) static void printCallers(void) {
  weft_code_frame frames[8];
  const uintptr_t call = (uintptr_t)__builtin_return_address(0) - 1;
  const size_t count = weft_code_lookup(call, frames, 8, NULL);
  for (size_t index = 0; index < count && index < 8; ++index)
    printf("in %s, line %u\n", frames[index].function->name, frames[index].source.line);
}

static void greet(void) {
  printCallers();
  puts("hello");
}

int main(void) {
  weft_error error;
  const weft_code_listener listener = {.region_loaded = printRegion, .context = stdout};
  weft_code_subscription *subscription = weft_code_subscribe(&listener, &error);
  if (!subscription) {
    fprintf(stderr, "%s\n", error.message);
    return 1;
  }
  weft_code_unsubscribe(subscription);
  greet();
}

// Block tracing: what a piece of code reaches. <weft/weft.h> includes this; docs/blocks.md is the
// guide.
#pragma once

#include <weft/weft.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct weft_reached {
  const weft_function *function;
  uint64_t calls;
} weft_reached;

// An object whose methods ran. It may be gone by now.
typedef struct weft_object {
  const void *address;
  const char *class_name; // the most derived of its methods' classes
  const weft_reached *methods;
  size_t method_count;
  uint64_t calls;
  bool constructed, destroyed; // by woven code in the block
} weft_object;

// Both lists are in the order in which their entries were first reached.
typedef struct weft_footprint {
  const weft_reached *functions;
  size_t function_count;
  const weft_object *objects;
  size_t object_count;
} weft_footprint;

// Null is ignored.
WEFT_API void weft_free_footprint(weft_footprint *footprint);

// Adds up the calls of those `functions` that a pointcut selects. It fails if some term of the
// pointcut names no woven function, reached or not.
WEFT_API bool weft_count_calls(const weft_reached *functions, size_t function_count,
                               const char *pointcut, uint64_t *calls, weft_error *error);

// The two halves of weft_trace_block, which one function must call for one block. Calls of
// operator() on `closure` are left out. Each returns null on failure.
typedef struct weft_block weft_block;
WEFT_API weft_block *weft_begin_block(const void *closure, weft_error *error);
WEFT_API weft_footprint *weft_end_block(weft_block *block, weft_error *error);

// NOLINTBEGIN(modernize-use-nullptr): this is C too.
WEFT_SKIP static inline void weft_abandon_block(weft_block **block) {
  if (*block)
    weft_free_footprint(weft_end_block(*block, NULL));
}

// Runs run(data), and returns what it reached on this thread. Null on failure.
WEFT_SKIP __attribute__((noinline, unused)) static weft_footprint *
weft_trace_block(void (*run)(void *data), void *data, weft_error *error) {
  weft_block *open __attribute__((cleanup(weft_abandon_block))) = weft_begin_block(NULL, error);
  weft_block *const block = open;
  if (!block)
    return NULL;
  run(data);
  open = NULL;
  return weft_end_block(block, error);
}
// NOLINTEND(modernize-use-nullptr)

#ifdef __cplusplus
}
#endif

// Where the functions of this process lie: events as code is loaded and unloaded, and look-ups
// from an address to its inline stack. docs/code-map.md has the rules and examples.
//
// The first call loads libweft-code.so. Any thread may call these functions, but not from a signal
// handler or from inside the allocator. They leave errno alone.
#pragma once

#include <weft/weft.h>

#ifdef __cplusplus
extern "C" {
#endif

// Binaries, functions and texts last until their binary is unloaded. No text is null.

// An executable or a shared library in this process.
typedef struct weft_code_binary {
  const char *path;
  uintptr_t bias; // a run-time address minus the link-time one
  uintptr_t start;
  size_t size;
  bool is_program;
} weft_code_binary;

// An empty file, or line 0, means that the compiler did not say.
typedef struct weft_code_source {
  const char *file;
  uint32_t line;
  uint32_t column;
} weft_code_source;

typedef struct weft_code_function {
  const char *name;       // shop::Cart::add
  const char *parameters; // (int) const
  const char *symbol;
  weft_code_source source;
  const weft_code_binary *binary;
  // Made by Weft or the compiler. The name is that of the function that it serves, if only one.
  bool is_generated;
} weft_code_function;

// Holds from its address up to the next line's, or to the end of its region.
typedef struct weft_code_line {
  uintptr_t address;
  weft_code_source source;
} weft_code_line;

// One contiguous piece of a function, or of an inlined copy of it. Any two are nested or disjoint.
// A region, its parents and its lines last only as long as the event.
typedef struct weft_code_region {
  uintptr_t start;
  size_t size;
  const weft_code_function *function;
  const struct weft_code_region *inlined_into; // null, or the region that holds this one
  weft_code_source call;                       // where it was inlined
  const weft_code_line *lines;                 // inlined code has the line of its call
  size_t line_count;
  // The function shares another's code, as an alias or because the linker folded them.
  bool is_alias;
} weft_code_region;

// Any callback may be null, and without one for regions no debug information is read.
//
// They run one at a time, under the dynamic loader's lock. They may call the functions of this
// header, but must not throw, call dlopen or dlclose, or call into the binary that they are told of.
typedef struct weft_code_listener {
  void (*binary_loaded)(const weft_code_binary *binary, void *context);
  // A region is loaded before those inlined into it, and unloaded after them.
  void (*region_loaded)(const weft_code_region *region, void *context);
  void (*region_unloaded)(const weft_code_region *region, void *context);
  void (*binary_unloaded)(const weft_code_binary *binary, void *context);
  // Says why a binary's regions are incomplete, or with a null binary why events will be late. If
  // this is null, damage and lateness go to stderr.
  void (*problem)(const weft_code_binary *binary, const char *text, void *context);
  void *context;
} weft_code_listener;

typedef struct weft_code_subscription weft_code_subscription;

WEFT_API weft_code_subscription *weft_code_subscribe_sized(const weft_code_listener *listener,
                                                           size_t size, weft_error *error);
// Copies the listener and tells it of everything that is loaded, before returning. From then on
// dlopen sends loads before the library's constructors, and dlclose sends unloads after its
// destructors and before it is unmapped. Null means failure.
WEFT_WRAPPER weft_code_subscription *weft_code_subscribe(const weft_code_listener *listener,
                                                         weft_error *error) {
  return weft_code_subscribe_sized(listener, sizeof *listener, error);
}
// Once this returns no callback starts, and none is running on another thread. Ignores null.
WEFT_API void weft_code_unsubscribe(weft_code_subscription *subscription);

typedef struct weft_code_frame {
  const weft_code_function *function;
  weft_code_source source; // of the address in the innermost frame, and of a call in the others
} weft_code_frame;

// Writes up to `capacity` frames, innermost first, and returns how many there are. Zero means that
// no function is known there. From a return address, subtract one first. After a success the
// message is empty, unless some debug information of that binary is unusable.
WEFT_API size_t weft_code_lookup(uintptr_t address, weft_code_frame *frames, size_t capacity,
                                 weft_error *error);
// Null if the address is in none.
WEFT_API const weft_code_binary *weft_code_binary_at(uintptr_t address);

// A binary that need not be loaded, from the bytes of its file, which must last until it is closed.
// Debug files are sought beside `path`. Its bias, start and size are zero. Null means failure.
WEFT_API const weft_code_binary *weft_code_open(const char *path, const void *bytes, size_t size,
                                                bool is_program, weft_error *error);
// Only for what weft_code_open returned. Ignores null.
WEFT_API void weft_code_close(const weft_code_binary *binary);
// As weft_code_lookup, in one binary. An opened one takes link-time addresses.
WEFT_API size_t weft_code_lookup_in(const weft_code_binary *binary, uintptr_t address,
                                    weft_code_frame *frames, size_t capacity, weft_error *error);

// A pointcut to try on functions. Null means that it is malformed, or needs base classes or tags.
typedef struct weft_code_filter weft_code_filter;
WEFT_API weft_code_filter *weft_code_filter_new(const char *pointcut, weft_error *error);
WEFT_API bool weft_code_filter_matches(const weft_code_filter *filter,
                                       const weft_code_function *function);
WEFT_API void weft_code_filter_free(weft_code_filter *filter);

#ifdef __cplusplus
}
#endif

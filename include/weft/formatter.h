// Show a type of your own as text wherever Weft records values. docs/values.md is the guide.
#pragma once

#include <weft/weft.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct weft_formatter weft_formatter;

// Works as snprintf does: it writes at most `room` bytes, the last a zero, and returns the length of
// the whole text. Calls that it makes are not hooked. It must not throw.
typedef size_t weft_format_fn(const void *object, char *text, size_t room, void *data);

// `type` is the full name of a struct, class or union, such as "shop::Box<int>", and `size` is its
// size. The newest formatter for a type wins. Null on failure.
WEFT_API weft_formatter *weft_add_formatter(const char *type, size_t size, weft_format_fn *format,
                                            void *data, weft_error *error);
// When this returns, the formatter is not running on any thread. Null is ignored.
WEFT_API void weft_remove_formatter(weft_formatter *formatter);

#ifdef __cplusplus
}
#endif

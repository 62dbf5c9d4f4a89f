// Weft's C API: advice on woven functions, and aspects. docs/advice.md is the guide.
//
// Structs grow at their end, so the functions that take one are wrappers that pass its size. Only
// weft_error, and the structs that lie in arrays or inside others, never change.
#pragma once

#include <weft/annotations.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WEFT_API __attribute__((visibility("default")))
#define WEFT_WRAPPER WEFT_SKIP __attribute__((unused)) static inline

#ifdef __cplusplus
extern "C" {
#endif

// One line that names the cause and the remedy. Functions that take one accept null.
typedef struct weft_error {
  char message[1024];
} weft_error;

// Sets the message and returns false.
WEFT_API bool weft_fail(weft_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// Prints the message and ends the process with status 2.
WEFT_API void weft_die(const weft_error *error) __attribute__((noreturn));

// ---- Functions

// A woven function. It and its texts last as long as its binary stays loaded.
typedef struct weft_function weft_function;

// Small, counted from 1, and never given to another function in this process.
WEFT_API uint32_t weft_function_id(const weft_function *function);
// Qualified, with template arguments and without parameters: shop::Cart<int>::add
WEFT_API const char *weft_function_name(const weft_function *function);
WEFT_API const char *weft_function_symbol(const weft_function *function);
WEFT_API const char *weft_function_file(const weft_function *function);
WEFT_API uint32_t weft_function_line(const weft_function *function);
// The class of a method, static or not, or "".
WEFT_API const char *weft_function_class(const weft_function *function);

enum weft_function_trait {
  // Advice can see its arguments and result: it is woven exact, with source facts.
  WEFT_HAS_VALUES = 1,
  // Its callers are ready for an exception from advice.
  WEFT_MAY_THROW = 2,
  WEFT_MAY_RETURN = 4,
  // It can take `instead` advice.
  WEFT_CAN_PROCEED = 8,
};
WEFT_API unsigned weft_function_traits(const weft_function *function);

typedef enum weft_passing {
  WEFT_BY_VALUE,
  WEFT_BY_LVALUE_REFERENCE,
  WEFT_BY_RVALUE_REFERENCE,
} weft_passing;

// A parameter, a result or `this`. Of a reference, `type` and `size` describe what it refers to.
typedef struct weft_value {
  const char *name; // "" if the source gives none
  const char *type; // without typedefs: unsigned long, const char *, std::basic_string<char>
  size_t size;      // 0 for void and incomplete types
  weft_passing passing;
  bool refers_to_const;
} weft_value;

// Without `this` and the arguments that `...` stands for. Zero without WEFT_HAS_VALUES.
WEFT_API size_t weft_function_parameter_count(const weft_function *function);
// These are null if there is no such value, and without WEFT_HAS_VALUES.
WEFT_API const weft_value *weft_function_parameter(const weft_function *function, size_t index);
WEFT_API const weft_value *weft_function_result(const weft_function *function);
WEFT_API const weft_value *weft_function_this(const weft_function *function);

// ---- Types

// A type that advice expects. Make one for each type and keep it: it is never freed.
typedef struct weft_type weft_type;

// `name` is as Clang or GCC spells it. It may use the typedefs that the function's declaration does,
// and the likes of size_t and uint8_t. `destroy` is the destructor, or null.
WEFT_API const weft_type *weft_type_named(const char *name, size_t name_length, size_t size,
                                          void (*destroy)(void *object));
WEFT_API const char *weft_type_name(const weft_type *type);
WEFT_API bool weft_value_is(const weft_value *value, const weft_type *type);
// Whether the function has a `this` of that class, or of a class derived from it.
WEFT_API bool weft_function_is_method_of(const weft_function *function, const weft_type *type);

// ---- Calls

// A call in progress. It is valid only while the advice that received it runs.
typedef struct weft_call weft_call;

typedef enum weft_ending {
  WEFT_RETURNED,
  WEFT_THREW,
  WEFT_THREAD_EXITED, // by pthread_exit or cancellation
} weft_ending;

WEFT_API const weft_function *weft_call_function(const weft_call *call);
// For `after` advice.
WEFT_API weft_ending weft_call_ending(const weft_call *call);
// Where the call is on its stack. Positions wrap around: `a` is at or below `b`, as a callee is, if
// (int64_t)(a - b) <= 0.
WEFT_API uint64_t weft_call_position(const weft_call *call);
// The innermost woven function that the call was made from, or null if there is none. It needs
// WEFT_NEEDS_CALLER.
WEFT_API const weft_function *weft_call_caller(const weft_call *call);
// A word that this advice keeps from `before` to `after`. It needs WEFT_KEEPS_STATE.
WEFT_API uint64_t *weft_call_state(weft_call *call);
// For `instead` advice: runs any later advice and the function. It may be called again.
WEFT_API void weft_proceed(weft_call *call);
// For `before` advice on a function that returns void: later advice and the function do not run.
// For any other function, supply a result, which skips it too.
WEFT_API void weft_skip(weft_call *call);

// These return the address of an object that advice may read and change, or null with the reason.
// A null `type` is not checked.
WEFT_API void *weft_call_argument(weft_call *call, size_t index, const weft_type *type,
                                  weft_error *error);
WEFT_API void *weft_call_result(weft_call *call, const weft_type *type, weft_error *error);
// `*this`, or its base of that type.
WEFT_API void *weft_call_this(weft_call *call, const weft_type *type, weft_error *error);
// Sends the call to another object, of the method's own class.
WEFT_API bool weft_call_set_this(weft_call *call, void *object, const weft_type *type,
                                 weft_error *error);

// These write a value as `log` prints it, cut to fit `room` with its zero byte. They return the
// whole text's length, or -1 with the reason.
WEFT_API ptrdiff_t weft_call_argument_text(weft_call *call, size_t index, char *out, size_t room,
                                           weft_error *error);
WEFT_API ptrdiff_t weft_call_result_text(weft_call *call, char *out, size_t room,
                                         weft_error *error);

// Whether the function has returned a result or advice has supplied one.
WEFT_API bool weft_call_has_result(const weft_call *call);
// These supply the result, or replace it. The first copies a trivial object, or for a reference an
// address. The others fail unless the result's type can hold the value.
WEFT_API bool weft_call_set_result(weft_call *call, const void *value, size_t size,
                                   weft_error *error);
WEFT_API bool weft_call_set_signed(weft_call *call, int64_t value, weft_error *error);
WEFT_API bool weft_call_set_unsigned(weft_call *call, uint64_t value, weft_error *error);
WEFT_API bool weft_call_set_null(weft_call *call, weft_error *error);
// For any type, in two steps. The first destroys any result so far, and returns the place in which
// to construct the new one or store a reference's address. Call the second once that is done.
WEFT_API void *weft_call_begin_result(weft_call *call, const weft_type *type, weft_error *error);
WEFT_API void weft_call_end_result(weft_call *call);

// For advice that is about to let an exception out. If the call cannot take one, this ends the
// process with a message that quotes `what`.
WEFT_API void weft_call_check_throw(const weft_call *call, const char *what);

// ---- Advice

typedef struct weft_advice weft_advice;
typedef void weft_advice_fn(weft_call *call, void *data);
struct weft_exception;
struct weft_note;

enum weft_advice_flag {
  // Refuses functions without WEFT_HAS_VALUES now, rather than when a value is asked for.
  WEFT_NEEDS_VALUES = 1,
  // A pointcut that matches nothing is no error, because a library may yet be loaded.
  WEFT_ALLOW_UNMATCHED = 2,
  // Only calls on the attaching thread.
  WEFT_THIS_THREAD = 4,
  WEFT_KEEPS_STATE = 8,
  // As WEFT_ALLOW_UNMATCHED, but terms that have still matched nothing at exit are reported.
  WEFT_REPORT_UNMATCHED = 16,
  // The advice is safe in a signal handler that interrupts it, and calls no function that it is on.
  // It then runs for that handler's calls too, and its `after` runs whenever its `before` did, even
  // once it is detached. So it takes no `instead` or `release`, and weft_detach does not wait for it.
  WEFT_REENTRANT = 32,
  // The advice stands in for the function. It runs inside all other advice, the newest mock first.
  WEFT_MOCK = 64,
  // Only calls that are not inside another call that the pointcut selects, on that thread.
  WEFT_OUTERMOST = 128,
  // A function that cannot take the advice is passed over, rather than being an error.
  WEFT_PASS_OVER_UNFIT = 256,
  // For weft_call_caller. Every woven function is armed while such advice is attached.
  WEFT_NEEDS_CALLER = 512,
};

typedef enum weft_verdict {
  WEFT_ACCEPT,
  WEFT_PASS_OVER,
  WEFT_REFUSE,
  // Passes the function over if another of the same name is accepted, and else refuses it.
  WEFT_PREFER_OVERLOAD,
} weft_verdict;

typedef struct weft_extent {
  const void *start;
  size_t size;
} weft_extent;

// One function, as a C++ compiler describes it. weft::mock<&F> makes these.
typedef struct weft_target {
  const char *name;       // qualified
  const char *parameters; // with their brackets, and any qualifiers after them
  // What follows the "L" in the mangled name of a global template that has the function's address as
  // its only argument, or null.
  const char *mangled;
  // The class of a method that may be virtual, or null. A virtual one stands for its overrides too.
  const weft_type *polymorphic_class;
  // The source file that names it, which tells a static function from other files' namesakes.
  const char *source;
} weft_target;

typedef enum weft_stack_step {
  WEFT_LANDED = 5,     // a long jump has arrived, and has left the open calls at or below here
  WEFT_SWITCHING_AWAY, // the thread is about to run on another stack
  WEFT_SWITCHED_BACK,  // it runs here again, at the position where it switched away
} weft_stack_step;

// It is valid only while the advice that received it runs.
typedef struct weft_stack_change {
  weft_stack_step step;
  uint64_t position; // as weft_call_position gives
} weft_stack_change;

// Leave what you do not need zero.
typedef struct weft_advice_spec {
  const char *pointcut;
  // Either or both of these two, or `instead`.
  weft_advice_fn *before;
  weft_advice_fn *after;
  weft_advice_fn *instead;
  void *data;
  unsigned flags; // weft_advice_flag
  // A pointcut: only calls to these functions, and calls that they make on that thread.
  const char *under;
  // Sees each function that the pointcut selects before any advice runs on it, now and in
  // libraries loaded later. To refuse is an error, with a reason. It must not attach or detach.
  weft_verdict (*vet)(const weft_function *function, void *data, weft_error *error);
  // Called once the advice is detached and runs nowhere. It is not called if attaching fails.
  void (*release)(void *data);
  // Only calls on this object or a part of it: as `this`, or else as a first parameter that is a
  // pointer or a reference. Other functions are passed over.
  const void *object;
  size_t object_size;
  // Sees each step of the exceptions that the pointcut selects, and must not throw. It needs no
  // other advice beside it.
  void (*exception)(const struct weft_exception *exception, void *data);
  // These two must not throw either, and the pointcut does not filter what they see. The first sees
  // the program's marks, counters and spans, if `under` allows. The second sees every long jump and
  // switch of stacks, and must make none itself.
  void (*note)(const struct weft_note *note, void *data);
  void (*stack_changed)(const weft_stack_change *change, void *data);
  // A pointcut: only the calls that the same `under` would leave out.
  const char *not_under;
  // More objects like `object`; a call on any one will do. The array is copied.
  const weft_extent *objects;
  size_t object_count;
  // Narrows the pointcut to this function. It must last as long as the advice.
  const weft_target *target;
} weft_advice_spec;

WEFT_API weft_advice *weft_attach_sized(const weft_advice_spec *spec, size_t size,
                                        weft_error *error);
// Null on failure. The advice that was attached first is outermost, but see WEFT_MOCK.
WEFT_WRAPPER weft_advice *weft_attach(const weft_advice_spec *spec, weft_error *error) {
  return weft_attach_sized(spec, sizeof *spec, error);
}
// When this returns, the advice is not running on any other thread, even in weft_proceed. Advice
// may detach itself. Null is ignored.
WEFT_API void weft_detach(weft_advice *advice);

// ---- Aspects

typedef struct weft_option {
  const char *key;
  const char *value;  // without quotes
  const char *quoted; // as it was typed, for use as a pointcut term
} weft_option;

// One entry of the WEFT variable. It and its texts last as long as the process.
typedef struct weft_aspect {
  const char *name;
  const char *text; // all that followed the colon
  // The terms among the options, or "" if there were none.
  const char *pointcut;
  const weft_option *options;
  size_t option_count;
  // The main program's path and arguments.
  const char *program;
  int argc;
  const char *const *argv;
  // The aspect may set these. `shutdown` is called at exit, after the program's static objects
  // are destroyed and before the aspect's are.
  void (*shutdown)(void *data);
  void *data;
} weft_aspect;

// A loadable aspect defines this. It runs before the program's constructors, and returns false,
// with a reason, to reject its options.
WEFT_API bool weft_aspect_init(weft_aspect *aspect, weft_error *error);

// Fails, naming the choices, if an option's key is not among `keys`, which ends in null.
WEFT_API bool weft_aspect_allow(const weft_aspect *aspect, const char *const *keys,
                                weft_error *error);
// The last option with this key, or null.
WEFT_API const weft_option *weft_aspect_option(const weft_aspect *aspect, const char *key);
// The terms of all options with this key as one pointcut, or null if there are none.
WEFT_API const char *weft_aspect_pointcut(const weft_aspect *aspect, const char *key);

// These read "12", "2ms" or "1.5s", and "64K" or "4MiB". A null option leaves the result alone.
WEFT_API bool weft_option_count(const weft_option *option, uint64_t *count, weft_error *error);
WEFT_API bool weft_option_duration(const weft_option *option, uint64_t *nanoseconds,
                                   weft_error *error);
WEFT_API bool weft_option_size(const weft_option *option, uint64_t *bytes, weft_error *error);

// Runs `run` on a new thread that takes no signals, runs no advice, has file descriptors of its own
// (none at first) and does not keep the process alive. It must never return.
WEFT_API bool weft_start_service(const char *name, void (*run)(void *data), void *data,
                                 weft_error *error);

#ifdef __cplusplus
}
#endif

#include <weft/block.h>
#include <weft/exceptions.h>
#include <weft/marks.h>

// What advice sees in C++: a call and its function. <weft/weft.hpp> includes this.
#pragma once

#if __cplusplus < 201703L
#error "Weft's C++ API needs C++17; add -std=c++17, or use <weft/weft.h>"
#endif

#include <weft/weft.h>

#include <memory>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace weft {

// Its message names the function or pattern at fault, and the remedy.
class WEFT_API Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

namespace detail {

template <class T> using Bare = std::remove_cv_t<std::remove_reference_t<T>>;

[[noreturn]] inline void raise(const weft_error &error) {
#ifdef __cpp_exceptions
  throw Error(error.message);
#else
  weft_die(&error);
#endif
}

// Only a failure needs room for the message, so the function is asked again for it.
template <class Function, class... Arguments>
[[noreturn, gnu::noinline, gnu::cold]] void raiseFrom(Function function, Arguments... arguments) {
  weft_error error;
  function(arguments..., &error);
  raise(error);
}

template <class Function, class... Arguments>
auto checked(Function function, Arguments... arguments) {
  const auto result = function(arguments..., nullptr);
  if (!result)
    raiseFrom(function, arguments...);
  return result;
}

template <class T> const char *spellWithType() { return __PRETTY_FUNCTION__; }

template <class T> void destroy(void *object) { static_cast<T *>(object)->~T(); }

template <class T, class = void> inline constexpr size_t sizeIfComplete = 0;
template <class T>
inline constexpr size_t
    sizeIfComplete<T, std::enable_if_t<std::is_object_v<T>, decltype(void(sizeof(T)))>> = sizeof(T);

template <class T> const weft_type *makeType() {
  // Both compilers end that text with "T = NAME]".
  std::string_view name = spellWithType<T>();
  name.remove_prefix(name.find("T = ") + 4);
  void (*destructor)(void *) = nullptr;
  if constexpr (sizeIfComplete<T> != 0 && (std::is_class_v<T> || std::is_union_v<T>))
    if constexpr (std::is_destructible_v<T> && !std::is_trivially_destructible_v<T> &&
                  !std::is_abstract_v<T>)
      destructor = destroy<T>;
  return weft_type_named(name.data(), name.size() - 1, sizeIfComplete<T>, destructor);
}

// Hidden, so that no library uses a destructor in another that may be unloaded.
template <class T> [[gnu::visibility("hidden")]] const weft_type *typeOf() {
  static const weft_type *const type = makeType<Bare<T>>();
  return type;
}

template <class T> void *addressOf(T &object) {
  return const_cast<void *>(reinterpret_cast<const volatile void *>(std::addressof(object)));
}

// Finding callers must be prepared when advice is attached. So a binary whose code uses
// Call::caller() anywhere notes that as it starts.
[[gnu::visibility("hidden")]] inline bool usesCaller = false;
template <class T> [[gnu::visibility("hidden")]] inline const bool noteOfCaller = usesCaller = true;

template <class Write, class... Arguments>
std::string textFrom(Write write, Arguments... arguments) {
  std::string text(255, '\0');
  for (weft_error error;;) {
    const ptrdiff_t size = write(arguments..., text.data(), text.size() + 1, &error);
    if (size < 0)
      raise(error);
    const bool isWhole = static_cast<size_t>(size) <= text.size();
    text.resize(static_cast<size_t>(size));
    if (isWhole)
      return text;
  }
}

} // namespace detail

// A woven function. It and its texts last as long as its binary stays loaded.
class Function {
public:
  explicit Function(const weft_function *handle) : handle_(handle) {}

  // Qualified, with template arguments and without parameters.
  const char *name() const { return weft_function_name(handle_); }
  const char *symbol() const { return weft_function_symbol(handle_); }
  // Empty unless it is a method.
  const char *className() const { return weft_function_class(handle_); }
  const char *file() const { return weft_function_file(handle_); }
  unsigned line() const { return weft_function_line(handle_); }
  uint32_t id() const { return weft_function_id(handle_); }

  bool hasValues() const { return (weft_function_traits(handle_) & WEFT_HAS_VALUES) != 0; }
  bool mayThrow() const { return (weft_function_traits(handle_) & WEFT_MAY_THROW) != 0; }
  bool hasThis() const { return weft_function_this(handle_) != nullptr; }

  size_t parameterCount() const { return weft_function_parameter_count(handle_); }
  // Their `name`, `type`, `size` and `passing`.
  const weft_value &parameter(size_t index) const {
    return known(weft_function_parameter(handle_, index), "such parameter");
  }
  const weft_value &result() const { return known(weft_function_result(handle_), "result"); }

  template <class T> bool takes(size_t index) const {
    return weft_value_is(weft_function_parameter(handle_, index), detail::typeOf<T>());
  }
  template <class T> bool returns() const {
    return weft_value_is(weft_function_result(handle_), detail::typeOf<T>());
  }
  template <class T> bool isMethodOf() const {
    return weft_function_is_method_of(handle_, detail::typeOf<T>());
  }

  const weft_function *handle() const { return handle_; }
  bool operator==(Function other) const { return handle_ == other.handle_; }
  bool operator!=(Function other) const { return handle_ != other.handle_; }

private:
  const weft_value &known(const weft_value *value, const char *what) const {
    if (value)
      return *value;
    weft_error error;
    weft_fail(&error, "%s shows no %s; check hasValues() and parameterCount()", name(), what);
    detail::raise(error);
  }

  const weft_function *handle_;
};

// A call in progress. It is valid only while the advice that received it runs. A wrong type, or a
// value that the call does not have, throws Error.
class Call {
public:
  explicit Call(weft_call *handle) : handle_(handle) {}
  Call(const Call &) = delete;
  Call &operator=(const Call &) = delete;

  Function function() const { return Function(weft_call_function(handle_)); }

  // The innermost woven function that the call was made from, if there is one.
  template <class T = void> std::optional<Function> caller() const {
    static_cast<void>(detail::noteOfCaller<T>);
    if (const weft_function *const function = weft_call_caller(handle_))
      return Function(function);
    return std::nullopt;
  }

  // For `after` advice. Both are false if the thread was cancelled or called pthread_exit.
  bool returned() const { return weft_call_ending(handle_) == WEFT_RETURNED; }
  bool threw() const { return weft_call_ending(handle_) == WEFT_THREW; }

  // `index` counts from 0, without `this`. For a reference, T is the type that it refers to.
  template <class T> std::remove_reference_t<T> &arg(size_t index) const {
    return as<T>(detail::checked(weft_call_argument, handle_, index, detail::typeOf<T>()));
  }

  // As `log` prints them, whatever their types. The result of a void function is "".
  std::string argText(size_t index) const {
    return detail::textFrom(weft_call_argument_text, handle_, index);
  }
  std::string resultText() const { return detail::textFrom(weft_call_result_text, handle_); }

  // T is the method's class or one of its bases.
  template <class T> std::remove_reference_t<T> &self() const {
    return as<T>(detail::checked(weft_call_this, handle_, detail::typeOf<T>()));
  }
  template <class T> void setSelf(T &object) const {
    detail::checked(weft_call_set_this, handle_, detail::addressOf(object), detail::typeOf<T>());
  }

  bool hasResult() const { return weft_call_has_result(handle_); }
  template <class T> std::remove_reference_t<T> &result() const {
    return as<T>(detail::checked(weft_call_result, handle_, detail::typeOf<T>()));
  }

  // Supplies or replaces the result; in `before` advice that skips the call. The value must have the
  // result's type, or be an integer or a pointer that fits it. setResult<T>(value) converts first.
  template <class Result = void, class T = Result> void setResult(T &&value) const {
    const weft_value *const declared = weft_function_result(weft_call_function(handle_));
    if constexpr (!std::is_void_v<Result> && !std::is_same_v<detail::Bare<Result>, detail::Bare<T>>)
      setResult(static_cast<Result>(std::forward<T>(value)));
    else if (declared && declared->passing != WEFT_BY_VALUE)
      bindResult(std::forward<T>(value), *declared);
    else
      copyResult<std::decay_t<T>>(std::forward<T>(value), declared);
  }

  // Has `make()` construct the result in its place, so that T need not be movable. Any earlier
  // result is gone by then, and `make` must not proceed.
  template <class Make> void makeResult(Make &&make) const {
    using T = decltype(make());
    if constexpr (std::is_reference_v<T>) {
      T object = make();
      setResult(object);
    } else {
      ::new (placeForValue<T>()) std::remove_cv_t<T>(make());
      weft_call_end_result(handle_);
    }
  }

  // For `instead` advice: runs any later advice and the function. It may be called again.
  void proceed() const { weft_proceed(handle_); }
  // For `before` advice on a function that returns void.
  void skip() const { weft_skip(handle_); }

  weft_call *handle() const { return handle_; }

private:
  template <class T> static std::remove_reference_t<T> &as(void *object) {
    return *reinterpret_cast<std::remove_reference_t<T> *>(object);
  }

  [[noreturn, gnu::noinline]] void refuseResult(const char *problem) const {
    weft_error error;
    weft_fail(&error, "advice on %s %s", function().name(), problem);
    detail::raise(error);
  }

  template <class T> void *placeForValue() const {
    if (const weft_value *declared = weft_function_result(weft_call_function(handle_));
        declared && declared->passing != WEFT_BY_VALUE)
      refuseResult("supplied a temporary for a reference; give an object that outlives the call");
    return detail::checked(weft_call_begin_result, handle_, detail::typeOf<T>());
  }

  template <class T> void bindResult(T &&object, const weft_value &declared) const {
    if (!std::is_lvalue_reference_v<T>)
      refuseResult("supplied a temporary for a reference; give an object that outlives the call");
    if (std::is_const_v<std::remove_reference_t<T>> && !declared.refers_to_const)
      refuseResult("supplied a const object for a reference that is not const");
    *static_cast<void **>(detail::checked(weft_call_begin_result, handle_, detail::typeOf<T>())) =
        detail::addressOf(object);
    weft_call_end_result(handle_);
  }

  template <class Value, class T> void copyResult(T &&value, const weft_value *declared) const {
    if (!weft_value_is(declared, detail::typeOf<Value>()) && convertResult<Value>(value, declared))
      return;
    if constexpr (!std::is_constructible_v<Value, T> || !std::is_constructible_v<Value, Value>) {
      refuseResult("supplied a result that cannot be copied; use std::move or makeResult");
    } else if (hasResult()) {
      // The value may be a part of the result that it replaces.
      Value copy(std::forward<T>(value));
      construct<Value>(std::move(copy));
    } else {
      construct<Value>(std::forward<T>(value));
    }
  }

  template <class Value, class T>
  bool convertResult([[maybe_unused]] T &value, [[maybe_unused]] const weft_value *declared) const {
    if constexpr (std::is_null_pointer_v<Value>) {
      return detail::checked(weft_call_set_null, handle_);
    } else if constexpr (std::is_pointer_v<Value>) {
      using ToConst = const std::remove_pointer_t<Value> *;
      if (!weft_value_is(declared, detail::typeOf<ToConst>()))
        return false;
      construct<ToConst>(ToConst(value));
      return true;
    } else if constexpr (!std::is_integral_v<Value> || std::is_same_v<Value, bool> ||
                         sizeof(Value) > sizeof(int64_t)) {
      return false;
    } else if constexpr (std::is_signed_v<Value>) {
      return detail::checked(weft_call_set_signed, handle_, int64_t{value});
    } else {
      return detail::checked(weft_call_set_unsigned, handle_, uint64_t{value});
    }
  }

  template <class Value, class T> void construct(T &&value) const {
    ::new (placeForValue<Value>()) Value(std::forward<T>(value));
    weft_call_end_result(handle_);
  }

  weft_call *handle_;
};

} // namespace weft

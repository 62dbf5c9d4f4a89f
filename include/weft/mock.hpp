// Typed advice that stands in for a function. <weft/weft.hpp> includes this.
//
//   weft::mock("shop::Db::write", [](int amount) { return amount < 100; });
//   weft::mock("shop::Db::write", [](shop::Db &db, int amount) { return db.total() < amount; });
//   weft::mock("shop::Db::write", [](weft::Call &call, int &amount) { ++amount; call.proceed(); });
#pragma once

#include <weft/advice.hpp>

#include <functional>

namespace weft {
namespace detail {

inline const char *referenceSuffix(const weft_value &value) {
  if (value.passing == WEFT_BY_VALUE)
    return "";
  return value.passing == WEFT_BY_LVALUE_REFERENCE ? " &" : " &&";
}

inline bool mismatch(weft_error *error, const char *what, const weft_value &value) {
  return weft_fail(error, "the mock does not match %s%s%s; declare it as %s%s%s", what,
                   *value.name ? " " : "", value.name, value.type,
                   value.refers_to_const ? " const" : "", referenceSuffix(value));
}

// Whether a mock's parameter of type P can take the argument without changing what the caller sees.
template <class P> bool canTake(const weft_value *value) {
  if (!weft_value_is(value, typeOf<P>()))
    return false;
  if constexpr (std::is_lvalue_reference_v<P>)
    return !value->refers_to_const || std::is_const_v<std::remove_reference_t<P>>;
  else if constexpr (!std::is_reference_v<P> && std::is_trivially_copyable_v<P>)
    return true;
  else // It is moved from.
    return value->passing != WEFT_BY_LVALUE_REFERENCE &&
           (!value->refers_to_const || std::is_const_v<std::remove_reference_t<P>>);
}

template <class R> bool canGive(const weft_value *value) {
  return weft_value_is(value, typeOf<R>()) &&
         std::is_reference_v<R> == (value->passing != WEFT_BY_VALUE) &&
         (!std::is_reference_v<R> || !std::is_const_v<std::remove_reference_t<R>> ||
          value->refers_to_const);
}

template <class P>
inline constexpr bool mayBeSelf =
    std::is_lvalue_reference_v<P> && (std::is_class_v<Bare<P>> || std::is_union_v<Bare<P>>);

// Parameters are the mock's own, after the Call if it takes one. A method's mock may take one more
// than the method, and then the first is the object.
template <class Fn, bool TakesCall, class R, class... Parameters> class Mock {
public:
  static constexpr bool proceeds = TakesCall;

  explicit Mock(Fn advice) : advice_(std::move(advice)) {}

  static weft_verdict vet(const weft_function *function, void * /*holder*/, weft_error *error) {
    return fits(function, error, Indices()) ? WEFT_ACCEPT : WEFT_REFUSE;
  }

  void run(Call &call) {
    if constexpr (std::is_void_v<R>) {
      Invoker{*this, call}();
      if (!TakesCall)
        call.skip();
    } else if constexpr (TakesCall && !std::is_reference_v<R>) {
      call.setResult(Invoker{*this, call}());
    } else {
      call.makeResult(Invoker{*this, call});
    }
  }

private:
  using Indices = std::index_sequence_for<Parameters...>;

  struct Invoker {
    Mock &mock;
    Call &call;

    R operator()() const { return mock.invoke(call, Indices()); }
  };

  static bool takesSelf(const weft_function *function) {
    return sizeof...(Parameters) == weft_function_parameter_count(function) + 1 &&
           weft_function_this(function);
  }

  template <class P>
  static bool fitsParameter(const weft_function *function, size_t index, weft_error *error) {
    if (takesSelf(function) && index-- == 0)
      return (mayBeSelf<P> && weft_function_is_method_of(function, typeOf<P>())) ||
             weft_fail(error,
                       "the mock has one parameter too many; remove one, or make the first a %s &",
                       weft_function_class(function));
    const weft_value *const value = weft_function_parameter(function, index);
    return canTake<P>(value) || mismatch(error, "the parameter", *value);
  }

  template <size_t... Index>
  static bool fits(const weft_function *function, weft_error *error,
                   std::index_sequence<Index...> /*indices*/) {
    const weft_value *const result = weft_function_result(function);
    if (!result)
      return weft_fail(error, "its values are unknown");
    const size_t count = weft_function_parameter_count(function);
    if (sizeof...(Parameters) != count && !takesSelf(function))
      return weft_fail(error,
                       "it has %zu parameters and the mock has %zu; match them, or pick one "
                       "overload, as in name(int)",
                       count, sizeof...(Parameters));
    return (fitsParameter<Parameters>(function, Index, error) && ...) &&
           ((TakesCall && std::is_void_v<R>) || canGive<R>(result) ||
            mismatch(error, "the result", *result));
  }

  template <class P, size_t Index> static P &&take(Call &call, bool withSelf) {
    static_assert(!TakesCall || std::is_reference_v<P> || std::is_trivially_copyable_v<P>,
                  "a mock that may proceed must take this parameter by reference");
    if constexpr (Index == 0 && mayBeSelf<P>)
      if (withSelf)
        return call.self<P>();
    return static_cast<P &&>(call.arg<P>(Index - withSelf));
  }

  template <size_t... Index> R invoke(Call &call, std::index_sequence<Index...> /*indices*/) {
    [[maybe_unused]] const bool withSelf = takesSelf(call.function().handle());
    if constexpr (TakesCall)
      return advice_(call, take<Parameters, Index>(call, withSelf)...);
    else
      return advice_(take<Parameters, Index>(call, withSelf)...);
  }

  Fn advice_;
};

template <class Fn, class Signature> struct MockFor;
template <class Fn, class R, class... Parameters>
struct MockFor<Fn, std::function<R(Parameters...)>> {
  using Type = Mock<Fn, false, R, Parameters...>;
};
template <class Fn, class R, class... Parameters>
struct MockFor<Fn, std::function<R(Call &, Parameters...)>> {
  using Type = Mock<Fn, true, R, Parameters...>;
};

} // namespace detail

// `advice` takes the function's parameters and returns its result. Before them it may take a Call &,
// to proceed, and then a reference to the object. Error is thrown if the types do not match.
template <class Fn, class... Options>
Advice mock(std::string_view pointcut, Fn advice, const Options &...options) {
  using Holder = typename detail::MockFor<Fn, decltype(std::function(std::declval<Fn>()))>::Type;
  weft_advice_spec spec{};
  // `before` advice can stand in for variadic functions too.
  (Holder::proceeds ? spec.instead : spec.before) =
      detail::run<Holder, &Holder::run, Holder::proceeds>;
  spec.flags = WEFT_NEEDS_VALUES;
  spec.vet = Holder::vet;
  return detail::attach(pointcut, spec, new Holder(std::move(advice)), options...);
}

} // namespace weft

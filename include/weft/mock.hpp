// Typed advice that stands in for a function. <weft/weft.hpp> includes this; docs/testing.md is the
// guide. A function that is named by its address is checked when compiling, and a pointcut when
// the mock is attached.
//
//   weft::mock<&shop::Db::write>([](int amount) { return amount < 100; });
//   weft::mock("shop::Db::write", [](int amount) { return amount < 100; });
//   weft::mock("shop::Db::write", [](shop::Db &db, int amount) { return db.total() < amount; });
//   weft::mock("shop::Db::write", [](weft::Call &call, int &amount) { ++amount; call.proceed(); });
#pragma once

#include <weft/target.hpp>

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
    return fits(function, error, Indices()) ? WEFT_ACCEPT : WEFT_PREFER_OVERLOAD;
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
      return weft_fail(error, "it has %zu parameters and the mock has %zu; match them", count,
                       sizeof...(Parameters));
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

// ---- Mocks of a function whose types are known

// How a mock gets its arguments: not at all, to move from, to leave as they are, or as the function's
// own body would bind them.
enum class Pass { Nothing, ToMove, ToKeep, AsDeclared };

template <bool TakesCall, bool TakesSelf, Pass How> struct Form {
  static constexpr bool TakesArguments = How != Pass::Nothing;
  static constexpr bool takesCall = TakesCall;

  template <class A>
  using Passed =
      std::conditional_t<How == Pass::ToMove || (How == Pass::AsDeclared && std::is_reference_v<A>),
                         A &&, A &>;

  template <class Self, class... A> static auto parts(TypeList<A...> /*parameters*/) {
    using Arguments = std::conditional_t<TakesArguments, TypeList<Passed<A>...>, TypeList<>>;
    using WithSelf =
        std::conditional_t<TakesSelf, typename Arguments::template After<Self &>, Arguments>;
    return std::conditional_t<TakesCall, typename WithSelf::template After<Call &>, WithSelf>();
  }

  template <class Target>
  using Parts = decltype(parts<typename Target::Self>(typename Target::Parameters()));

  template <class Target, class Fn, class... A, size_t... Index>
  static decltype(auto) invoke(Fn &advice, [[maybe_unused]] Call &call,
                               TypeList<A...> /*parameters*/,
                               std::index_sequence<Index...> /*indices*/) {
    const auto withArguments = [&](auto &...first) -> decltype(auto) {
      if constexpr (TakesArguments)
        return advice(first..., static_cast<Passed<A>>(argumentOf<A>(call, Index))...);
      else
        return advice(first...);
    };
    if constexpr (TakesCall && TakesSelf)
      return withArguments(call, Target::selfOf(call));
    else if constexpr (TakesSelf)
      return withArguments(Target::selfOf(call));
    else if constexpr (TakesCall)
      return withArguments(call);
    else
      return withArguments();
  }
};

template <class Fn, class... Parts> constexpr bool takes(TypeList<Parts...> /*parts*/) {
  return std::is_invocable_v<Fn &, Parts...>;
}
template <class Fn, class... Parts>
std::invoke_result_t<Fn &, Parts...> resultOf(TypeList<Parts...> parts);

// One at a time, since trying a generic lambda on the wrong types may be an error. Void if none.
template <class Target, class Fn, class First = void, class... Rest> auto firstForm() {
  if constexpr (std::is_void_v<First>)
    return;
  else if constexpr (takes<Fn>(typename First::template Parts<Target>()))
    return First();
  else
    return firstForm<Target, Fn, Rest...>();
}

// A mock that may proceed leaves the arguments to the function.
template <class Target, class Fn, bool Self = Target::isMethod>
using FormOf =
    decltype(firstForm<Target, Fn, Form<false, false, Pass::ToMove>,
                       Form<false, false, Pass::AsDeclared>, Form<false, Self, Pass::ToMove>,
                       Form<false, Self, Pass::AsDeclared>, Form<true, false, Pass::ToKeep>,
                       Form<true, false, Pass::AsDeclared>, Form<true, Self, Pass::ToKeep>,
                       Form<true, Self, Pass::AsDeclared>, Form<false, false, Pass::Nothing>,
                       Form<true, false, Pass::Nothing>>());

// As in a `return`, but a reference to a temporary is refused. A void mock throws or proceeds.
template <class Given, class R> constexpr bool canReturn() {
  if constexpr (std::is_void_v<Given> ||
                std::is_same_v<std::remove_cv_t<Given>, std::remove_cv_t<R>>)
    return true;
  else if constexpr (std::is_reference_v<R>)
    return std::is_reference_v<Given> && std::is_convertible_v<Given, R> &&
           std::is_convertible_v<std::add_pointer_t<Given>, std::add_pointer_t<R>>;
  else
    return std::is_convertible_v<Given, R>;
}

template <class Target, class Fn, class Way> struct CheckedMock {
  using R = typename Target::Result;
  using Given = decltype(resultOf<Fn>(typename Way::template Parts<Target>()));
  using Referred = std::remove_pointer_t<std::remove_reference_t<R>>;

  Fn advice;

  static weft_verdict vet(const weft_function *function, void * /*holder*/, weft_error *error) {
    const weft_value *const result = weft_function_result(function);
    if constexpr (Target::mayBeVirtual && !std::is_void_v<Given> && std::is_class_v<Referred> &&
                  (std::is_pointer_v<R> || std::is_reference_v<R>))
      if (result && !weft_value_is(result, typeOf<R>())) {
        weft_fail(error, "this override has another result type, %s; mock it by its own name",
                  result->type);
        return WEFT_REFUSE;
      }
    return WEFT_ACCEPT;
  }

  void run(Call &call) {
    if constexpr (std::is_void_v<Given>) {
      invoke(call);
      if (!Way::takesCall)
        call.skip();
      return;
    } else if constexpr (std::is_reference_v<R>) {
      R object = invoke(call);
      *static_cast<void **>(beginResult(call)) = addressOf(object);
    } else if constexpr (Way::takesCall) {
      static_assert(std::is_move_constructible_v<std::remove_cv_t<R>>,
                    "weft::mock: for a result that cannot be moved, use call.makeResult");
      std::remove_cv_t<R> value = invoke(call);
      ::new (beginResult(call)) std::remove_cv_t<R>(std::move(value));
    } else {
      ::new (beginResult(call)) std::remove_cv_t<R>(converted(call));
    }
    weft_call_end_result(call.handle());
  }

private:
  decltype(auto) invoke(Call &call) {
    return Way::template invoke<Target>(advice, call, typename Target::Parameters(),
                                        typename Target::Parameters::Indices());
  }

  template <class Value = R> std::remove_cv_t<Value> converted(Call &call) { return invoke(call); }

  // The type is right whatever the compiler calls it, and serves only to give its destructor.
  static void *beginResult(const Call &call) {
    const weft_type *type = nullptr;
    if constexpr (!std::is_trivially_destructible_v<R>)
      if (call.function().returns<R>())
        type = typeOf<R>();
    return checked(weft_call_begin_result, call.handle(), type);
  }
};

template <class Holder, bool Proceeds> weft_advice_spec specOfMock() {
  weft_advice_spec spec{};
  // `before` advice can stand in for variadic functions too.
  (Proceeds ? spec.instead : spec.before) = run<Holder, &Holder::run, Proceeds>;
  spec.flags = WEFT_NEEDS_VALUES | WEFT_MOCK | forCalls(Proceeds).bits;
  spec.vet = Holder::vet;
  return spec;
}

} // namespace detail

// `advice` takes F's parameters, or none, and returns F's result or throws. Before the parameters it
// may take a Call &, to proceed, and then a reference to the object. A virtual method stands for its
// overrides too. Error is thrown if F is not woven.
template <auto F, class Fn, class... Options> Advice mock(Fn advice, const Options &...options) {
  using Target = detail::Target<F>;
  using Way = detail::FormOf<Target, Fn>;
  static_assert(!std::is_void_v<Way>, "weft::mock: the lambda must take the function's parameters");
  if constexpr (!std::is_void_v<Way>) {
    using Holder = detail::CheckedMock<Target, Fn, Way>;
    constexpr bool Returns = detail::canReturn<typename Holder::Given, typename Holder::R>();
    static_assert(Returns, "weft::mock: the lambda's result must convert to the function's, and "
                           "for a reference be declared as one");
    if constexpr (Returns) {
      weft_advice_spec spec = detail::specOfMock<Holder, Way::takesCall>();
      spec.target = Target::describe();
      return detail::attach("all", spec, new Holder{std::move(advice)}, options...);
    }
  }
  return {};
}

// `advice` takes the function's parameters and returns its result. Before them it may take a Call &,
// to proceed, and then a reference to the object. Its types pick among overloads, and Error is
// thrown if none of a function's overloads matches.
template <class Fn, class... Options>
Advice mock(std::string_view pointcut, Fn advice, const Options &...options) {
  using Holder = typename detail::MockFor<Fn, decltype(std::function(std::declval<Fn>()))>::Type;
  return detail::attach(pointcut, detail::specOfMock<Holder, Holder::proceeds>(),
                        new Holder(std::move(advice)), options...);
}

} // namespace weft

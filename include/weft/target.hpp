// Names a function by its address, for weft::mock<&F> and weft::spy<&F>. <weft/weft.hpp> includes
// this.
#pragma once

#include <weft/advice.hpp>

#include <typeinfo>

// It is global, so that its mangled name adds a known amount to the function's; see weft_target.
template <auto F> struct weft_function_tag {};

namespace weft {
namespace detail {

template <class... T> struct TypeList {
  template <class First> using After = TypeList<First, T...>;
  using Indices = std::index_sequence_for<T...>;
};

struct NoObject {};

// `Spelled` is a function type with the same parameters and qualifiers.
template <class R, class Object, class Spelled, class... A> struct PartsOf {
  using Result = R;
  using Self = Object;
  using Spelling = Spelled;
  using Parameters = TypeList<A...>;
};

template <class Pointer> struct FunctionParts {
  static_assert(sizeof(Pointer) == 0, "weft: give the address of a function, as in <&Db::write>");
};
template <class R, class... A, bool N>
struct FunctionParts<R (*)(A...) noexcept(N)> : PartsOf<R, NoObject, void(A...), A...> {};
template <class R, class... A, bool N>
struct FunctionParts<R (*)(A..., ...) noexcept(N)> : PartsOf<R, NoObject, void(A..., ...), A...> {};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are qualifiers.
#define WEFT_METHOD_PARTS(CV, REFERENCE)                                                           \
  template <class R, class C, class... A, bool N>                                                  \
  struct FunctionParts<R (C::*)(A...) CV REFERENCE noexcept(N)>                                    \
      : PartsOf<R, CV C, void(A...) CV REFERENCE, A...> {};                                        \
  template <class R, class C, class... A, bool N>                                                  \
  struct FunctionParts<R (C::*)(A..., ...) CV REFERENCE noexcept(N)>                               \
      : PartsOf<R, CV C, void(A..., ...) CV REFERENCE, A...> {};
// NOLINTEND(bugprone-macro-parentheses)
WEFT_METHOD_PARTS(, )
WEFT_METHOD_PARTS(, &)
WEFT_METHOD_PARTS(, &&)
WEFT_METHOD_PARTS(const, )
WEFT_METHOD_PARTS(const, &)
WEFT_METHOD_PARTS(const, &&)
WEFT_METHOD_PARTS(volatile, )
WEFT_METHOD_PARTS(const volatile, )
#undef WEFT_METHOD_PARTS

template <auto F> const char *spellWithFunction() { return __PRETTY_FUNCTION__; }

// Of a text that ends in "]".
inline std::string textAfter(std::string_view text, std::string_view start, const char *ignored) {
  text.remove_prefix(text.find_first_not_of(ignored, text.find(start) + start.size()));
  return std::string(text.substr(0, text.size() - 1));
}

// The function was chosen by its symbol or its types, so no type needs checking again.
template <class A> std::remove_reference_t<A> &argumentOf(const Call &call, size_t index) {
  return *reinterpret_cast<std::remove_reference_t<A> *>(
      checked(weft_call_argument, call.handle(), index, nullptr));
}

template <auto F> struct Target : FunctionParts<decltype(F)> {
  using typename FunctionParts<decltype(F)>::Self;
  using typename FunctionParts<decltype(F)>::Spelling;

  static constexpr bool isMethod = !std::is_same_v<Self, NoObject>;
  static constexpr bool mayBeVirtual = std::is_polymorphic_v<Self>;

  static Self &selfOf(const Call &call) {
    return *static_cast<Self *>(checked(weft_call_this, call.handle(), polymorphicClass()));
  }

  // It is never destroyed, since advice may be kept until the process ends.
  [[gnu::visibility("hidden")]] static const weft_target *describe() {
    static const weft_target target{keep(textAfter(spellWithFunction<F>(), "F = ", "&")),
                                    keep(textAfter(spellWithType<Spelling>(), "T = void", " ")),
                                    mangled(), polymorphicClass(), __BASE_FILE__};
    return &target;
  }

private:
  static const char *keep(const std::string &text) {
    return weft_type_name(weft_type_named(text.data(), text.size(), 0, nullptr));
  }

  static const weft_type *polymorphicClass() {
    if constexpr (mayBeVirtual)
      return typeOf<Self>();
    else
      return nullptr;
  }

  static const char *mangled() {
#ifdef __cpp_rtti
    const std::string_view name = typeid(weft_function_tag<F>).name();
    if (const size_t at = name.find("L_Z"); at != name.npos)
      return name.data() + at + 1;
#endif
    return nullptr;
  }
};

template <class... A> struct Overload {
  template <class R> constexpr auto operator()(R (*function)(A...)) const { return function; }
  template <class R, class C> constexpr auto operator()(R (C::*method)(A...)) const {
    return method;
  }
};

template <class... A> struct ConstOverload {
  template <class R, class C> constexpr auto operator()(R (C::*method)(A...) const) const {
    return method;
  }
};

} // namespace detail

// These pick an overload by its parameters: weft::spy<weft::overload<int>(&Db::write)>()
template <class... Parameters> inline constexpr detail::Overload<Parameters...> overload{};
template <class... Parameters>
inline constexpr detail::ConstOverload<Parameters...> constOverload{};

} // namespace weft

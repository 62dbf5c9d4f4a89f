// Attaching advice in C++. <weft/weft.hpp> includes this.
#pragma once

#include <weft/call.hpp>

#include <exception>
#include <string>
#include <vector>

namespace weft {

// Advice holds until its handle is destroyed, which waits for other threads to leave the advice.
class [[nodiscard]] Advice {
public:
  Advice() = default;
  explicit Advice(weft_advice *handle) : handle_(handle) {}
  Advice(Advice &&other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Advice &operator=(Advice &&other) noexcept {
    weft_detach(std::exchange(handle_, std::exchange(other.handle_, nullptr)));
    return *this;
  }
  ~Advice() { detach(); }

  void detach() { weft_detach(std::exchange(handle_, nullptr)); }
  // Leaves the advice attached for good, and the handle empty.
  void keep() { handle_ = nullptr; }
  explicit operator bool() const { return handle_ != nullptr; }

private:
  weft_advice *handle_ = nullptr;
};

// ---- Options, which follow the advice in any order. Repeated ones add up.

struct Flag {
  unsigned bits;
};

// A pointcut that matches nothing is no error, because a library may yet be loaded.
inline constexpr Flag allowUnmatched{WEFT_ALLOW_UNMATCHED};
// The same, but terms that have still matched nothing at exit are reported. For aspects.
inline constexpr Flag reportUnmatched{WEFT_REPORT_UNMATCHED};
// Only calls on the attaching thread.
inline constexpr Flag onThisThread{WEFT_THIS_THREAD};
// Refuses light functions when attaching, rather than when a value is asked for.
inline constexpr Flag needsValues{WEFT_NEEDS_VALUES};
// A function that cannot take the advice is passed over, rather than being an error.
inline constexpr Flag passOverUnfit{WEFT_PASS_OVER_UNFIT};
// Only calls that are not inside another call that the pointcut selects, on that thread.
inline constexpr Flag outermost{WEFT_OUTERMOST};
// For Call::caller(). It is needed only by advice that is attached before `main`.
inline constexpr Flag needsCaller{WEFT_NEEDS_CALLER};

struct Under {
  std::string pointcut;
};

// Only calls to these functions, and calls that they make on that thread.
inline Under under(std::string_view pointcut) { return {std::string(pointcut)}; }

struct NotUnder {
  std::string pointcut;
};

// Only the calls that under() would leave out.
inline NotUnder notUnder(std::string_view pointcut) { return {std::string(pointcut)}; }

struct OnObject {
  const void *start;
  size_t size;
};

// Only calls on this object or a part of it.
template <class T> OnObject onObject(const T &object) {
  static_assert(!std::is_pointer_v<T>, "give the object, not a pointer to it");
  const auto *const address = static_cast<const char *>(detail::addressOf(object));
  const char *start = address;
  if constexpr (std::is_polymorphic_v<T>) {
    const void *const complete = dynamic_cast<const void *>(std::addressof(object));
    start = static_cast<const char *>(complete);
  }
  return {start, static_cast<size_t>(address - start) + sizeof(T)};
}

namespace detail {

struct Conditions {
  unsigned flags = 0;
  std::optional<std::string> under, notUnder;
  std::vector<weft_extent> objects;

  void add(Flag flag) { flags |= flag.bits; }
  void add(const Under &option) { addTerms(under, option.pointcut); }
  void add(const NotUnder &option) { addTerms(notUnder, option.pointcut); }
  void add(OnObject option) { objects.push_back({option.start, option.size}); }

  static void addTerms(std::optional<std::string> &all, const std::string &terms) {
    all = all ? *all + "," + terms : terms;
  }

  void applyTo(weft_advice_spec &spec) const {
    spec.flags |= flags;
    spec.under = under ? under->c_str() : nullptr;
    spec.not_under = notUnder ? notUnder->c_str() : nullptr;
    spec.objects = objects.data();
    spec.object_count = objects.size();
  }
};

inline Flag forCalls(bool takesCall) { return takesCall && usesCaller ? needsCaller : Flag{}; }
template <class Fn> Flag forCalls() { return forCalls(std::is_invocable_v<Fn &, Call &>); }

// Advice that has no use for the call need not take it.
template <class Fn, class... More>
decltype(auto) invoke(Fn &advice, [[maybe_unused]] Call &call, More &...more) {
  if constexpr (std::is_invocable_v<Fn &, Call &, More &...>)
    return advice(call, more...);
  else
    return advice(more...);
}

#ifdef __cpp_exceptions
[[noreturn, gnu::noinline]] inline void checkAndRethrow(const weft_call *call) {
  try {
    throw;
  } catch (const std::exception &error) {
    weft_call_check_throw(call, error.what());
    throw;
  } catch (...) {
    // Cancellation has no exception_ptr.
    if (std::current_exception())
      weft_call_check_throw(call, "not a std::exception");
    throw;
  }
}
#endif

// A weft_advice_fn for a method of the object that holds the user's advice.
template <class Holder, void (Holder::*Run)(Call &), bool Proceeds = false>
void run(weft_call *handle, void *holder) {
  Call call(handle);
#ifdef __cpp_exceptions
  if constexpr (Proceeds) {
    // What the function itself throws passes through here, and is not touched.
    try {
      (static_cast<Holder *>(holder)->*Run)(call);
    } catch (const Error &error) {
      weft_call_check_throw(handle, error.what());
      throw;
    }
  } else {
    try {
      (static_cast<Holder *>(holder)->*Run)(call);
    } catch (...) {
      checkAndRethrow(handle);
    }
  }
#else
  (static_cast<Holder *>(holder)->*Run)(call);
#endif
}

template <class Holder> void release(void *holder) { delete static_cast<Holder *>(holder); }

// Takes ownership of `holder`.
template <class Holder, class... Options>
Advice attach(std::string_view pointcut, weft_advice_spec spec, Holder *holder,
              const Options &...options) {
  const std::string text(pointcut);
  spec.pointcut = text.c_str();
  spec.data = holder;
  spec.release = release<Holder>;
  Conditions conditions;
  (conditions.add(options), ...);
  conditions.applyTo(spec);
  weft_error error;
  if (weft_advice *const handle = weft_attach(&spec, &error))
    return Advice(handle);
  delete holder;
  raise(error);
}

template <class Fn> struct Single {
  Fn advice;

  void run(Call &call) {
    static_assert(std::is_void_v<decltype(detail::invoke(advice, call))>,
                  "advice returns nothing: use call.setResult(), or weft::mock");
    detail::invoke(advice, call);
  }
};

template <class Before, class After> struct Pair {
  using State = decltype(detail::invoke(std::declval<Before &>(), std::declval<Call &>()));

  Before before;
  After after;

  void enter(Call &call) {
    if constexpr (std::is_void_v<State>) {
      detail::invoke(before, call);
    } else {
      static_assert(std::is_trivially_copyable_v<State> && sizeof(State) <= sizeof(uint64_t),
                    "state must be trivial and at most 8 bytes; `instead` advice can keep any");
      const State state = detail::invoke(before, call);
      ::new (weft_call_state(call.handle())) State(state);
    }
  }

  void leave(Call &call) {
    if constexpr (std::is_void_v<State>)
      detail::invoke(after, call);
    else
      detail::invoke(after, call,
                     *std::launder(reinterpret_cast<State *>(weft_call_state(call.handle()))));
  }
};

} // namespace detail

// Each of these throws Error if the pointcut is malformed, matches nothing, or selects a function
// that cannot take the advice. `advice` takes a Call &, and may run on several threads at once.

template <class Fn, class... Options>
Advice before(std::string_view pointcut, Fn advice, const Options &...options) {
  using Holder = detail::Single<Fn>;
  weft_advice_spec spec{};
  spec.before = detail::run<Holder, &Holder::run>;
  return detail::attach(pointcut, spec, new Holder{std::move(advice)}, detail::forCalls<Fn>(),
                        options...);
}

template <class Fn, class... Options>
Advice after(std::string_view pointcut, Fn advice, const Options &...options) {
  using Holder = detail::Single<Fn>;
  weft_advice_spec spec{};
  spec.after = detail::run<Holder, &Holder::run>;
  return detail::attach(pointcut, spec, new Holder{std::move(advice)}, detail::forCalls<Fn>(),
                        options...);
}

// The advice must proceed or set a result, unless the function returns void.
template <class Fn, class... Options>
Advice instead(std::string_view pointcut, Fn advice, const Options &...options) {
  using Holder = detail::Single<Fn>;
  weft_advice_spec spec{};
  spec.instead = detail::run<Holder, &Holder::run, true>;
  return detail::attach(pointcut, spec, new Holder{std::move(advice)}, detail::forCalls<Fn>(),
                        options...);
}

// `before` and `after` as one advice. What the first returns, the second gets after the Call.
template <class Before, class After, class... Options>
Advice beforeAndAfter(std::string_view pointcut, Before before, After after,
                      const Options &...options) {
  using Holder = detail::Pair<Before, After>;
  weft_advice_spec spec{};
  spec.before = detail::run<Holder, &Holder::enter>;
  spec.after = detail::run<Holder, &Holder::leave>;
  if constexpr (!std::is_void_v<typename Holder::State>)
    spec.flags = WEFT_KEEPS_STATE;
  return detail::attach(pointcut, spec, new Holder{std::move(before), std::move(after)},
                        detail::forCalls(true), options...);
}

} // namespace weft

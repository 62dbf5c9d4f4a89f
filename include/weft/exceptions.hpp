// Advice on exceptions in C++. <weft/weft.hpp> includes this; docs/events.md is the guide.
#pragma once

#include <weft/advice.hpp>

#include <optional>
#include <typeinfo>

namespace weft {

// One step of an exception's way. It is valid only while the advice that received it runs.
class ExceptionEvent {
public:
  explicit ExceptionEvent(const weft_exception &event) : event_(event) {}

  weft_exception_step step() const { return event_.step; }
  const char *type() const { return event_.type; }
  // Calls what(), which may be the program's own code. Empty unless it is a std::exception.
  const char *what() const {
    const char *const text = weft_exception_what(&event_);
    return text ? text : "";
  }

#ifdef __cpp_rtti
  // Null unless the thrown object is a T, or has T as a base.
  template <class T> const T *as() const {
    return static_cast<const T *>(weft_exception_as(&event_, typeid(T).name()));
  }
#endif

  Function function() const { return Function(event_.function); }
  // Of a throw, a rethrow or a catch that was compiled with debug information; else "" and 0.
  const char *file() const { return event_.file; }
  unsigned line() const { return event_.line; }

private:
  weft_exception event_;
};

// For `after` advice: what the call was left by.
inline std::optional<ExceptionEvent> exceptionOf(const Call &call) {
  weft_exception event;
  if (!weft_call_exception(call.handle(), &event))
    return std::nullopt;
  return ExceptionEvent(event);
}

// `advice` takes a const ExceptionEvent &, and must not throw. It sees the events that the pointcut
// selects, by their function or with `exception:TYPE`. Options and errors are those of before().
template <class Fn, class... Options>
Advice onException(std::string_view pointcut, Fn advice, const Options &...options) {
  struct Holder {
    Fn advice;

    static void run(const weft_exception *event, void *self) noexcept {
      static_cast<Holder *>(self)->advice(ExceptionEvent(*event));
    }
  };
  weft_advice_spec spec{};
  spec.exception = Holder::run;
  return detail::attach(pointcut, spec, new Holder{std::move(advice)}, options...);
}

} // namespace weft

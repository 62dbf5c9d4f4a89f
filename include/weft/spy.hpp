// Records the calls to a function, which still runs. <weft/weft.hpp> includes this; docs/testing.md
// is the guide.
//
//   auto seen = weft::spy<&shop::Db::write>();
//   cart.checkout();
//   assert(seen.count() == 1 && std::get<0>(seen.calls()[0]) == 60);
#pragma once

#include <weft/target.hpp>

#include <atomic>
#include <tuple>

namespace weft {

// What a spy has in place of an argument that is passed by value and cannot be copied.
struct NotCopied {
  bool operator==(NotCopied /*other*/) const { return true; }
};

namespace detail {

// The standard containers claim a copy constructor whatever they hold.
template <class T, class = void> struct Copyable : std::is_copy_constructible<T> {};
template <class T>
struct Copyable<T, std::void_t<typename T::allocator_type,
                               std::enable_if_t<!std::is_same_v<T, typename T::value_type>>>>
    : std::conjunction<std::is_copy_constructible<T>, Copyable<typename T::value_type>> {};
template <class First, class Second>
struct Copyable<std::pair<First, Second>>
    : std::conjunction<Copyable<std::remove_const_t<First>>, Copyable<Second>> {};

template <class A> auto copyOf(std::remove_reference_t<A> &argument) {
  using T = Bare<A>;
  if constexpr (std::conjunction_v<std::bool_constant<sizeIfComplete<T> != 0>, Copyable<T>>)
    return T(std::as_const(argument));
  else if constexpr (std::is_lvalue_reference_v<A>)
    return std::addressof(argument);
  else
    return NotCopied();
}

template <class A> using CopyOf = decltype(copyOf<A>(std::declval<std::remove_reference_t<A> &>()));

} // namespace detail

// Calls may come from any thread, while one thread at a time reads them. It holds no lock, so the
// program may fork. A reference to an object
// that cannot be copied is recorded as its address.
template <class... Parameters> class [[nodiscard]] Spy {
public:
  using Arguments = std::tuple<detail::CopyOf<Parameters>...>;

  template <class... Options> explicit Spy(const weft_target *target, const Options &...options) {
    weft_advice_spec spec{};
    spec.before = detail::run<Recorder, &Recorder::run>;
    spec.flags = WEFT_NEEDS_VALUES;
    spec.target = target;
    advice_ = detail::attach("all", spec, new Recorder{log_}, options...);
  }

  size_t count() const { return log_->count; }

  // In the order in which they began. It changes only when calls() or clear() is called again.
  const std::vector<Arguments> &calls() const {
    log_->readNewCalls();
    return log_->read;
  }

  void clear() {
    log_->count -= calls().size();
    log_->read.clear();
  }

  // Stops recording, and keeps the calls so far.
  void detach() { advice_.detach(); }

private:
  struct Entry {
    Arguments arguments;
    Entry *next = nullptr;
  };

  struct Log {
    std::atomic<Entry *> newest = nullptr; // of the calls that are not in `read` yet
    std::atomic<size_t> count = 0;
    std::vector<Arguments> read;

    ~Log() {
      for (Entry *entry = newest; entry;)
        delete std::exchange(entry, entry->next);
    }

    void add(Entry *entry) {
      ++count;
      entry->next = newest;
      while (!newest.compare_exchange_weak(entry->next, entry)) {
      }
    }

    void readNewCalls() {
      Entry *oldest = nullptr;
      for (Entry *entry = newest.exchange(nullptr); entry;) {
        Entry *const earlier = std::exchange(entry->next, oldest);
        oldest = std::exchange(entry, earlier);
      }
      while (oldest) {
        read.push_back(std::move(oldest->arguments));
        delete std::exchange(oldest, oldest->next);
      }
    }
  };

  struct Recorder {
    std::shared_ptr<Log> log;

    void run(Call &call) { record(call, std::index_sequence_for<Parameters...>()); }

    template <size_t... Index>
    void record([[maybe_unused]] Call &call, std::index_sequence<Index...> /*indices*/) {
      log->add(new Entry{
          Arguments{detail::copyOf<Parameters>(detail::argumentOf<Parameters>(call, Index))...}});
    }
  };

  std::shared_ptr<Log> log_ = std::make_shared<Log>();
  Advice advice_;
};

namespace detail {

template <class... A> Spy<A...> spyFor(TypeList<A...> parameters);

} // namespace detail

// A virtual method stands for its overrides too. Error is thrown if F is not woven.
template <auto F, class... Options> auto spy(const Options &...options) {
  using Target = detail::Target<F>;
  return decltype(detail::spyFor(typename Target::Parameters()))(Target::describe(), options...);
}

} // namespace weft

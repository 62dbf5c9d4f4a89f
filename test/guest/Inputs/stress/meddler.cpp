// MEDDLE has any of the words advice, instead, toggle and snapshot. -DPLAIN leaves Weft out.
#include "stress.hpp"

#ifdef PLAIN
Meddler::~Meddler() = default;
void Meddler::meddle(unsigned choice) { branch(choice); }
#else
#include <atomic>
#include <cstring>
#include <iterator>
#include <weft/annotations.h>
#include <weft/trace.h>

// It is never freed, so that advice which runs too late can tell.
struct Watch {
  weft_advice *advice;
  bool seesBranch;
  std::atomic<unsigned> calls;
  std::atomic<bool> isReleased;
};

namespace {

bool allows(const char *word) {
  const char *const words = std::getenv("MEDDLE");
  return words && std::strstr(words, word);
}

void succeed(bool result, const weft_error &error) {
  if (!result)
    std::fprintf(stderr, "%s\n", error.message), abort();
}

// Woven, it would run every other advice, and they each other: a cost that grows as a factorial.
WEFT_SKIP void count(weft_call *, void *data) {
  Watch &watch = *static_cast<Watch *>(data);
  REQUIRE(!watch.isReleased);
  ++watch.calls;
}

// Traced, it would be the caller of what it wraps.
WEFT_SKIP void wrap(weft_call *call, void *data) {
  count(call, data);
  weft_proceed(call);
}

void release(void *data) { REQUIRE(!static_cast<Watch *>(data)->isReleased.exchange(true)); }

Watch *attach(unsigned choice) {
  // Detaching waits for `instead`, so that goes only on functions that wait for nothing.
  constexpr const char *Quick = "leaf,branch,throwDown,jumpDown,timerLeaf,pluginEntry,pluginLeaf";
  constexpr weft_advice_spec Specs[] = {
      {.pointcut = "all", .before = count, .after = count},
      {.pointcut = Quick, .after = count},
      {.pointcut = "leaf,plugin*", .before = count, .flags = WEFT_THIS_THREAD},
      {.pointcut = "all", .before = count, .under = "redStep,loadPlugin"},
      {.pointcut = Quick, .instead = wrap}};
  weft_advice_spec spec = Specs[choice % (std::size(Specs) - !allows("instead"))];
  auto *const watch = new Watch{.seesBranch = !spec.under};
  spec.data = watch;
  spec.release = release;
  spec.flags |= WEFT_ALLOW_UNMATCHED;
  weft_error error;
  succeed(watch->advice = weft_attach(&spec, &error), error);
  return watch;
}

void detach(Watch *&watch) {
  if (watch)
    weft_detach(watch->advice);
  watch = nullptr;
}

} // namespace

Meddler::~Meddler() { detach(watch_); }

void Meddler::meddle(unsigned choice) {
  const unsigned kind = choice % 16, variant = choice / 16;
  weft_error error;
  if (kind < 8 && allows("advice")) {
    if (watch_)
      detach(watch_);
    else
      watch_ = attach(variant);
  } else if (kind >= 8 && kind < 12 && allows("toggle")) {
    succeed(weft_trace_start("all", &error), error);
  } else if (kind >= 12 && kind < 15 && allows("toggle")) {
    weft_trace_stop();
  } else if (kind == 15 && allows("snapshot")) {
    succeed(weft_trace_start("all", &error) && weft_trace_snapshot(nullptr, 0, &error), error);
  }
  const unsigned before = watch_ ? watch_->calls.load() : 0;
  branch(choice);
  REQUIRE(!watch_ || !watch_->seesBranch || watch_->calls != before);
}
#endif

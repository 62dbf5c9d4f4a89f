#include "runtime/capture/Formatters.h"

#include "common/values/TypeName.h"
#include "runtime/capture/Capture.h"
#include "runtime/core/Binaries.h"
#include "runtime/platform/Clock.h"
#include "runtime/platform/Sanitizers.h"
#include "runtime/support/Allocator.h"
#include "runtime/support/Fork.h"
#include "runtime/support/RuntimeScope.h"
#include "runtime/support/ThisThread.h"

#include <weft/formatter.h>

// Never freed or reused, so a capture reads one with no lock.
struct weft_formatter {
  weft::TypeName type;
  std::size_t size;
  weft_format_fn *format;
  void *data;
  weft_formatter *older;
  // A capture raises `running` and then checks `removed`; removal does the opposite.
  std::atomic<bool> removed;
  std::atomic<std::int32_t> running;
};

namespace weft {
namespace {

// Written under the registry's lock, with release.
constinit std::atomic<weft_formatter *> newest;
// Raised after each addition, which makes every type's note stale.
constinit std::atomic<std::uint32_t> generation;

// A type's note holds the generation in which no formatter fitted it.
weft_formatter *findFormatter(const ValuePlan::Type &type) {
  const std::uint32_t now = generation.load(std::memory_order_acquire);
  const std::atomic_ref note(type.formatterNote);
  if (note.load(std::memory_order_relaxed) == now)
    return nullptr;
  for (auto *each = newest.load(std::memory_order_acquire); each; each = each->older)
    if (each->size == type.size && !each->removed && each->type.names(type.spelling))
      return each;
  note.store(now, std::memory_order_relaxed);
  return nullptr;
}

// A forked child must not wait for formatters that its parent's threads were running.
void forgetOtherThreads() {
  for (weft_formatter *each = newest; each; each = each->older)
    each->running = 0;
}

} // namespace

bool anyFormatters() { return newest.load(std::memory_order_relaxed) != nullptr; }

std::size_t runFormatter(const ValuePlan::Type &type, const void *object, char *out,
                         std::size_t room) {
  weft_formatter *const formatter = findFormatter(type);
  if (!formatter || !object)
    return formatter ? 0 : NotFormatted;
  // So that its own calls are not hooked, and no signal handler jumps out of it.
  const RuntimeScope scope;
  ++formatter->running;
  const std::size_t length =
      formatter->removed ? NotFormatted : formatter->format(object, out, room, formatter->data);
  --formatter->running;
  return length;
}

} // namespace weft

using namespace weft;

weft_formatter *weft_add_formatter(const char *type, size_t size, weft_format_fn *format,
                                   void *data, weft_error *error) {
  if (!type || !*type || size == 0 || !format) {
    weft_fail(error, "a formatter needs a type's name, its size and a function");
    return nullptr;
  }
  const RuntimeScope scope;
  auto *const formatter = create<weft_formatter>();
  if (!formatter || !formatter->type.assign(type)) {
    destroy(formatter);
    weft_fail(error, "out of memory");
    return nullptr;
  }
  formatter->size = size;
  formatter->format = format;
  formatter->data = data;
  platform::showToLeakChecks(*formatter);
  const Lock lock(registryMutex());
  formatter->older = newest.load(std::memory_order_relaxed);
  if (!formatter->older)
    afterEveryFork(forgetOtherThreads);
  newest.store(formatter, std::memory_order_release);
  generation.fetch_add(1, std::memory_order_release);
  return formatter;
}

void weft_remove_formatter(weft_formatter *formatter) {
  if (!formatter)
    return;
  formatter->removed = true;
  // Inside the runtime, this thread may be the one that is running it.
  while (formatter->running > 0 && !thisThread.insideRuntime())
    platform::sleepNs(100'000);
}

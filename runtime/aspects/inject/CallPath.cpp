#include "runtime/aspects/inject/CallPath.h"

#include "runtime/advice/MachineStack.h"
#include "runtime/platform/Exports.h"
#include "runtime/platform/Loader.h"

namespace weft {
namespace {

void runFarDownTheStack(weft_call *call, void * /*unused*/) {
  char gap[32 << 10];
  asm volatile("" : : "r"(gap) : "memory");
  weft_proceed(call);
  asm volatile("" : : "r"(gap) : "memory");
}

} // namespace

CallPath::CallPath(const Frame &frame) : caller(callerOf(frame)) {
  forEachFrameAbove(frame, [&](const MachineFrame &above) {
    if (std::ranges::find(addresses, above.returnAddress) == addresses.end())
      addresses.push(above.returnAddress);
    if (!liesAbove(above.place, caller.identity))
      insideCaller = addresses.size();
    return true;
  });
}

std::uint32_t CallPath::hash() const {
  const char *const symbol = caller.site ? caller.site->facts().symbol : "";
  std::uint64_t hash = hashOfBytes(symbol, std::strlen(symbol));
  for (const std::uintptr_t address : addresses) {
    const std::uintptr_t linked = linkedAddress(address);
    hash = hashOfBytes(&linked, sizeof linked, hash);
  }
  return static_cast<std::uint32_t>(hash ^ hash >> 32);
}

std::uintptr_t linkedAddress(std::uintptr_t address) {
  return address - platform::binaryAt(reinterpret_cast<const void *>(address)).dlpi_addr;
}

std::uint64_t hashOfBytes(const void *bytes, std::size_t size, std::uint64_t seed) {
  std::uint64_t hash = 0xcbf29ce484222325 ^ seed; // FNV-1a
  for (const std::uint8_t byte : std::span(static_cast<const std::uint8_t *>(bytes), size))
    hash = (hash ^ byte) * 0x100000001b3;
  return hash;
}

bool deepenMain(weft_error *error) {
  static constinit bool isDone = false;
  const weft_advice_spec spec{.pointcut = "main&program",
                              .instead = runFarDownTheStack,
                              .flags = WEFT_ALLOW_UNMATCHED | WEFT_PASS_OVER_UNFIT};
  return std::exchange(isDone, true) || platform::findExport("__lsan_do_leak_check") == 0 ||
         weft_attach(&spec, error);
}

} // namespace weft

#include "runtime/aspects/profile/DirectCounting.h"

#include "runtime/core/CallCounts.h"
#include "runtime/core/Frame.h"
#include "runtime/platform/Loader.h"
#include "runtime/platform/Pages.h"
#include "runtime/platform/Patching.h"
#include "runtime/support/Allocator.h"

#include <sys/mman.h>

namespace weft {

#if defined(__x86_64__)

namespace {

constexpr std::size_t CounterBytes = 96, JumpBytes = 5, GateBytes = 2;
// The stub up to its jump's distance; see pass/weave/MachineGate.cpp.
constexpr std::string_view StubStart = "\x4c\x8d\x15\xf5\xff\xff\xff\xe9";

// Room for a counter for each site of one binary. A thread may be in it at any time, so it is kept,
// and serves again if the binary is loaded at the same place.
struct Counters {
  const Site *sites;
  std::uint32_t firstId;
  std::span<char> code;
  const Counters *older;

  char *of(const Site &site) const { return &code[(&site - sites) * CounterBytes]; }
};
// Stored with release, for the sampler.
constinit std::atomic<const Counters *> newest;

const Counters *findCounters(const Binary &binary) {
  const Counters *counters = newest;
  while (counters &&
         (counters->sites != binary.sites.data() || counters->firstId != binary.firstId))
    counters = counters->older;
  return counters;
}

// They go just below the binary, because a program's heap grows above it.
const Counters *makeCounters(const Binary &binary) {
  const dl_phdr_info image = platform::binaryAt(binary.sites.data());
  const auto segments = platform::segmentsOf(image);
  const auto first = std::ranges::find(segments, PT_LOAD, &ElfW(Phdr)::p_type);
  const std::size_t size = binary.sites.size() * CounterBytes;
  if (first == segments.end())
    return nullptr;
  // No code or state of the binary may be out of a jump's reach.
  constexpr std::uintptr_t Reach = 1 << 30;
  const std::uintptr_t start = image.dlpi_addr + first->p_vaddr;
  if (std::ranges::any_of(segments, [&](const auto &segment) {
        return segment.p_type == PT_LOAD &&
               segment.p_vaddr + segment.p_memsz - first->p_vaddr > Reach;
      }))
    return nullptr;
  auto *const code = static_cast<char *>(platform::mapPagesNear(start, size, Reach / 2));
  const Counters *const counters = code ? create<Counters>(binary.sites.data(), binary.firstId,
                                                           std::span(code, size), newest.load())
                                        : nullptr;
  if (counters)
    newest = counters;
  return counters;
}

// The distance in the stub's jump. Null unless one store can change it.
std::int32_t *jumpOfStub(const Site &site) {
  if (!site.hasMachineGate() || !site.shape.isPatched)
    return nullptr;
  char *const stub = site.gate.get() - site.shape.stubDistance;
  char *const jump = stub + StubStart.size();
  return std::string_view(stub, StubStart.size()) == StubStart &&
                 reinterpret_cast<std::uintptr_t>(jump) % sizeof(std::int32_t) == 0
             ? reinterpret_cast<std::int32_t *>(jump)
             : nullptr;
}

char *targetOf(const void *distance) {
  std::int32_t value;
  std::memcpy(&value, distance, sizeof value);
  return reinterpret_cast<char *>(reinterpret_cast<std::intptr_t>(distance) + sizeof value + value);
}

void pointAt(std::int32_t *distance, const char *target) {
  std::atomic_ref(*distance).store(
      static_cast<std::int32_t>(target - reinterpret_cast<char *>(distance + 1)));
}

// A counter's last bytes are its jump to the entry.
char *fallbackOf(char *counter) { return counter + CounterBytes - JumpBytes; }

class Assembler {
public:
  explicit Assembler(char *start) : next_(start), fallback_(fallbackOf(start)) {}

  Assembler &add(std::initializer_list<std::uint8_t> bytes) {
    next_ = std::ranges::copy(bytes, next_).out;
    return *this;
  }
  Assembler &addWord(std::int64_t word) {
    const auto narrow = static_cast<std::int32_t>(word);
    std::memcpy(std::exchange(next_, next_ + sizeof narrow), &narrow, sizeof narrow);
    return *this;
  }
  // `after` is how many bytes of the instruction follow it.
  Assembler &addDistance(const void *target, int after = 0) {
    return addWord(static_cast<const char *>(target) - (next_ + 4 + after));
  }
  void fallBackIf(std::uint8_t jump) {
    add({jump, static_cast<std::uint8_t>(fallback_ - (next_ + 2))});
  }
  void finish(const char *entry) {
    next_ = fallback_;
    add({0xe9}).addDistance(entry);
  }

private:
  char *next_;
  char *const fallback_;
};

// The same for every thread, since thisThread is in static thread-local storage.
template <class Member> std::int64_t fromThreadPointer(const Member *member) {
  std::intptr_t pointer;
  asm("mov %%fs:0, %0" : "=r"(pointer));
  return reinterpret_cast<std::intptr_t>(member) - pointer;
}

void writeCounter(char *place, const Site &site, std::uint32_t id, const char *entry) {
  constexpr std::uint8_t IfEqual = 0x74, IfNotEqual = 0x75, IfNotAbove = 0x76;
  static_assert((SiteState::Seal & 0xff) == 0 && offsetof(SiteState, gate) == 0);
  static_assert(offsetof(ThreadState, scopes) == offsetof(ThreadState, seal) + 4);
  const auto counter = static_cast<std::int64_t>(sizeof(CountTable) + id * sizeof(std::uint64_t));
  Assembler code(place);
  // cmpb $Count, state(%rip)
  code.add({0x80, 0x3d}).addDistance(&stateOf(site), 1).add({static_cast<int>(Route::Count)});
  code.fallBackIf(IfNotEqual);
  // cmpq $Seal, %fs:seal, which takes in the scopes
  code.add({0x64, 0x48, 0x81, 0x3c, 0x25}).addWord(fromThreadPointer(&thisThread.seal));
  code.addWord(ThreadState::Seal).fallBackIf(IfNotEqual);
  // mov %fs:counts, %r11; test %r11, %r11
  code.add({0x64, 0x4c, 0x8b, 0x1c, 0x25}).addWord(fromThreadPointer(&thisThread.counts));
  code.add({0x4d, 0x85, 0xdb}).fallBackIf(IfEqual);
  // mov (%r11), %r11; test %r11, %r11
  code.add({0x4d, 0x8b, 0x1b, 0x4d, 0x85, 0xdb}).fallBackIf(IfEqual);
  // cmpq $id, size(%r11)
  code.add({0x49, 0x81, 0x3b}).addWord(id).fallBackIf(IfNotAbove);
  // cmpq $0, counter(%r11)
  code.add({0x49, 0x83, 0xbb}).addWord(counter).add({0}).fallBackIf(IfEqual);
  // incq counter(%r11); jmp body
  code.add({0x49, 0xff, 0x83})
      .addWord(counter)
      .add({0xe9})
      .addDistance(site.gate.get() + GateBytes);
  code.finish(entry);
}

// Makes the code segments that it is asked about writable, one at a time.
class WritableCode {
public:
  WritableCode() = default;
  WritableCode(const WritableCode &) = delete;
  WritableCode &operator=(const WritableCode &) = delete;
  ~WritableCode() { close(); }

  bool open(const void *address) {
    return segment_.holds(static_cast<const char *>(address))
               ? isOpen_
               : open(platform::codeSegmentAt(address));
  }
  bool open(const platform::CodeSegment &segment) {
    close();
    segment_ = segment;
    return isOpen_ = segment.begin && platform::beginPatching(segment_, first(), last()) == 0;
  }

private:
  char *first() const { return const_cast<char *>(segment_.begin); }
  char *last() const { return const_cast<char *>(segment_.end) - GateBytes; }
  void close() {
    if (std::exchange(isOpen_, false))
      platform::endPatching(segment_, first(), last());
  }

  platform::CodeSegment segment_;
  bool isOpen_ = false;
};

} // namespace

void countDirectly(const Binary &binary, std::span<const Site *const> sites) {
  if (std::ranges::none_of(sites, [](const Site *site) { return jumpOfStub(*site); }))
    return;
  const Counters *counters = findCounters(binary);
  WritableCode own;
  WritableCode stubs;
  if ((!counters && !(counters = makeCounters(binary))) ||
      !own.open({counters->code.data(), &counters->code.back() + 1, PROT_READ | PROT_EXEC}))
    return;
  for (const Site *site : sites) {
    std::int32_t *const jump = jumpOfStub(*site);
    char *const counter = counters->of(*site);
    if (!jump || targetOf(jump) == counter || !stubs.open(jump))
      continue;
    writeCounter(counter, *site, binary.idOf(*site), targetOf(jump));
    pointAt(jump, counter);
  }
}

void stopCountingDirectly() {
  WritableCode stubs;
  for (const Binary &binary : loadedBinaries())
    if (const Counters *const counters = findCounters(binary))
      for (const Site &site : binary.sites)
        if (std::int32_t *const jump = jumpOfStub(site);
            jump && targetOf(jump) == counters->of(site) && stubs.open(jump))
          pointAt(jump, targetOf(fallbackOf(counters->of(site)) + 1));
}

bool isInDirectCounter(std::uintptr_t address) {
  for (const Counters *counters = newest; counters; counters = counters->older)
    if (address - reinterpret_cast<std::uintptr_t>(counters->code.data()) < counters->code.size())
      return true;
  return false;
}

#else

void countDirectly(const Binary & /*binary*/, std::span<const Site *const> /*sites*/) {}
void stopCountingDirectly() {}
bool isInDirectCounter(std::uintptr_t /*address*/) { return false; }

#endif

} // namespace weft

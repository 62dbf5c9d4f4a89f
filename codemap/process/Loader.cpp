#include "codemap/process/Loader.h"

#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

namespace weft::codemap {

struct FinaliserSlot {
  void (*original)(); // null if the slot is free
  bool hasRun;
};

namespace {

thread_local const std::function<void()> *lockedWork;
void (*eventHandler)(LoaderEvent);
const r_debug *rendezvous;

// DT_FINI functions take no argument, so each watched library needs a function of its own.
constexpr std::size_t MaxFinalisers = 1024;
FinaliserSlot finaliserSlots[MaxFinalisers];

[[gnu::noinline]] void runFinaliser(std::size_t index) {
  finaliserSlots[index].original();
  finaliserSlots[index].hasRun = true;
}

template <std::size_t Index> void finaliser() { runFinaliser(Index); }

constexpr auto Finalisers = []<std::size_t... Indexes>(std::index_sequence<Indexes...>) {
  return std::array<void (*)(), MaxFinalisers>{finaliser<Indexes>...};
}(std::make_index_sequence<MaxFinalisers>());

ElfW(Dyn) * findEntry(ElfW(Dyn) * dynamic, int tag) {
  for (; dynamic && dynamic->d_tag != DT_NULL; ++dynamic)
    if (dynamic->d_tag == tag)
      return dynamic;
  return nullptr;
}

// A program that names _r_debug has a copy of it, which the loader does not keep current.
const r_debug *findRendezvous() {
  const ElfW(Dyn) *entry = findEntry(_r_debug.r_map->l_ld, DT_DEBUG);
  return entry && entry->d_un.d_ptr ? reinterpret_cast<r_debug *>(entry->d_un.d_ptr) : &_r_debug;
}

[[maybe_unused]] void onLoaderBreak() {
  const int savedErrno = errno;
  if (rendezvous->r_state == r_debug::RT_DELETE)
    eventHandler(LoaderEvent::AboutToUnmap);
  else if (rendezvous->r_state == r_debug::RT_CONSISTENT)
    eventHandler(LoaderEvent::Settled);
  errno = savedErrno;
}

[[maybe_unused]] constexpr char UnknownCode[] =
    "its notification function holds a debugger's breakpoint or unknown code";

[[maybe_unused]] std::string writeFailure() {
  return std::string("its code cannot be written: ") + std::strerror(errno);
}

#if defined(__x86_64__)

// The function is `ret`, perhaps after `endbr64`, and NOPs pad it to 16 bytes.
std::string redirect(std::uintptr_t function, std::span<const Mapping> mappings) {
  using namespace std::string_view_literals;
  constexpr auto LandingPad = "\xf3\x0f\x1e\xfa"sv;
  constexpr auto BytesOfPadding = "\x00\x0f\x1f\x2e\x40\x44\x66\x80\x84\x90\xcc"sv;
  std::string_view code(reinterpret_cast<const char *>(function), 16);
  if (code.starts_with(LandingPad))
    code.remove_prefix(LandingPad.size());
  if (function % 16 != 0 || code[0] != '\xc3' ||
      code.find_first_not_of(BytesOfPadding, 1) != std::string_view::npos)
    return UnknownCode;

  const struct [[gnu::packed]] {
    std::uint8_t moveToRax[2] = {0x48, 0xb8};
    void (*target)() = onLoaderBreak;
    std::uint8_t jumpToRax[2] = {0xff, 0xe0};
  } jump;
  return overwrite(mappings, const_cast<char *>(code.data()), &jump, sizeof jump) ? ""
                                                                                  : writeFailure();
}

#elif defined(__aarch64__)

constexpr std::int64_t BranchReach = 1 << 27;

// Maps a page, within reach of a branch at `from`, that jumps on to us.
void *mapRelay(std::uintptr_t from, std::span<const Mapping> mappings) {
  const struct {
    std::uint32_t loadX16 = 0x58000050;
    std::uint32_t branchToX16 = 0xd61f0200;
    void (*target)() = onLoaderBreak;
  } relay;
  const std::size_t pageSize = getpagesize();
  for (const Mapping &mapping : mappings) {
    if (std::abs(static_cast<std::int64_t>(mapping.range.end - from)) >= BranchReach)
      continue;
    void *const wanted = reinterpret_cast<void *>(mapping.range.end);
    void *const page = mmap(wanted, pageSize, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const Mapping code{{mapping.range.end, mapping.range.end + pageSize}, PROT_READ | PROT_EXEC};
    if (page == wanted && overwrite({&code, 1}, page, &relay, sizeof relay))
      return page;
    if (page != MAP_FAILED)
      munmap(page, pageSize);
  }
  errno = ENOMEM;
  return nullptr;
}

// The function is `ret`, perhaps after `bti c`.
std::string redirect(std::uintptr_t function, std::span<const Mapping> mappings) {
  constexpr std::uint32_t LandingPad = 0xd503245f, Return = 0xd65f03c0, Branch = 0x14000000;
  auto *code = reinterpret_cast<std::uint32_t *>(function);
  if (*code == LandingPad)
    ++code;
  if (*code != Return)
    return UnknownCode;
  const auto *relay = static_cast<std::uint32_t *>(mapRelay(function + 4, mappings));
  if (!relay)
    return writeFailure();
  const std::uint32_t branch = Branch | ((relay - code) & 0x3ffffff);
  return overwrite(mappings, code, &branch, sizeof branch) ? "" : writeFailure();
}

#else

std::string redirect(std::uintptr_t, std::span<const Mapping>) {
  return "that needs x86-64 or AArch64";
}

#endif

} // namespace

// dlsym holds the loader's lock while it runs the resolver of an indirect function. That is the
// only public way to take the lock, and with a single lock there is no order to get wrong.
extern "C" {
[[gnu::used]] void (*weftResolveLockedWork())() {
  if (const auto *work = std::exchange(lockedWork, nullptr))
    (*work)();
  return [] {};
}
[[gnu::visibility("default"), gnu::ifunc("weftResolveLockedWork")]] void weft_code_locked_work();
}

void withLoaderLock(const std::function<void()> &work) {
  lockedWork = &work;
  [[maybe_unused]] const void *resolved = dlsym(RTLD_DEFAULT, "weft_code_locked_work");
}

std::string watchLoader(void (*handler)(LoaderEvent)) {
  const std::vector<Mapping> mappings = readMappings();
  if (mappings.empty())
    return "/proc is not mounted";
  eventHandler = handler;
  rendezvous = findRendezvous();
  return redirect(rendezvous->r_brk, mappings);
}

FinaliserWatch::~FinaliserWatch() {
  if (slot_)
    *slot_ = {};
}

void FinaliserWatch::start(ElfW(Dyn) * dynamic, std::uintptr_t bias,
                           std::span<const Mapping> mappings) {
  ElfW(Dyn) *entry = findEntry(dynamic, DT_FINI);
  FinaliserSlot *slot = std::ranges::find(finaliserSlots, nullptr, &FinaliserSlot::original);
  if (slot_ || !entry || slot == std::end(finaliserSlots))
    return;
  *slot = {reinterpret_cast<void (*)()>(bias + entry->d_un.d_ptr), false};
  const ElfW(Addr) ours = reinterpret_cast<ElfW(Addr)>(Finalisers[slot - finaliserSlots]) - bias;
  if (overwrite(mappings, &entry->d_un.d_ptr, &ours, sizeof ours))
    slot_ = slot;
  else
    *slot = {};
}

bool FinaliserWatch::hasRun() const { return slot_ && slot_->hasRun; }

} // namespace weft::codemap

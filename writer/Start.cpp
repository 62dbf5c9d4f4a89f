#include "writer/Start.h"

#include "runtime/platform/Clock.h"
#include "runtime/platform/Exports.h"
#include "runtime/platform/Files.h"
#include "runtime/platform/Loader.h"
#include "runtime/platform/Pages.h"
#include "runtime/platform/Process.h"
#include "runtime/platform/RawThreads.h"
#include "runtime/platform/SystemCall.h"
#include "runtime/support/Allocator.h"
#include "runtime/support/ThisThread.h"
#include "writer/Server.h"

#include <csignal>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>

// Where the kernel writes a thread's CPU number, from the thread pointer. Not before glibc 2.35.
extern "C" [[gnu::weak, gnu::visibility("default")]] const std::ptrdiff_t __rseq_offset;

namespace weft::writer {
namespace {

using platform::systemCall;

struct Range {
  std::uintptr_t begin, end;
};

struct Launch {
  Settings settings;
  int listener;
  std::uint32_t parent;
  Range kept[5];
};

Range extentOfBinaryAt(const void *address) {
  const platform::ExportTable table = platform::exportTableOf(platform::binaryAt(address));
  // If its extent is not known, everything must stay.
  return table.begin < table.end ? Range{table.begin, table.end} : Range{0, ~std::uintptr_t{0} / 2};
}

// The stack protector, errno, the runtime's flag and the kernel all use this thread's storage.
Range threadStorage() {
  const auto *pointer = static_cast<const char *>(__builtin_thread_pointer());
  asm("" : "+r"(pointer)); // without a copy of the register, Clang 22 crashes for RISC-V
  const auto [first, last] = std::minmax({pointer, pointer + (&__rseq_offset ? __rseq_offset : 0),
                                          reinterpret_cast<const char *>(&thisThread),
                                          reinterpret_cast<const char *>(&errno)},
                                         std::less());
  return {reinterpret_cast<std::uintptr_t>(first),
          reinterpret_cast<std::uintptr_t>(last) + sizeof thisThread};
}

void unmapExcept(Range range, std::span<const Range> kept) {
  if (range.begin >= range.end)
    return;
  if (kept.empty())
    return platform::unmapPages(reinterpret_cast<void *>(range.begin), range.end - range.begin);
  const std::uintptr_t page = platform::pageBytes();
  unmapExcept({range.begin, std::min(range.end, kept[0].begin & -page)}, kept.subspan(1));
  unmapExcept({std::max(range.begin, (kept[0].end + page - 1) & -page), range.end},
              kept.subspan(1));
}

// Otherwise this process would pin a copy of all the program's memory, its secrets and its shared
// mappings. Each line of the list is "BEGIN-END ... NAME"; the kernel's own names start with "[v".
void releaseProgramMemory(Launch &launch) {
  Array<char> list;
  if (!list.reserveMore(64 << 10) || !platform::readFile("/proc/self/maps", list))
    return;
  launch.kept[4] = {reinterpret_cast<std::uintptr_t>(list.data()),
                    reinterpret_cast<std::uintptr_t>(list.data() + list.capacity())};
  const auto readNumber = [](const char *&next) {
    std::uintptr_t number = 0;
    for (; *next != '-' && *next != ' '; ++next)
      number = number * 16 + (*next <= '9' ? *next - '0' : *next - 'a' + 10);
    ++next;
    return number;
  };
  for (const char *next = list.begin(); next != list.end(); ++next) {
    const Range range{readNumber(next), readNumber(next)};
    bool isKernels = false;
    for (; *next != '\n'; ++next)
      isKernels |= next[-1] == ' ' && next[0] == '[' && next[1] == 'v';
    if (!isKernels)
      unmapExcept(range, launch.kept);
  }
}

// It must not keep a pipe open, a terminal or a mount busy, or die by the program's Ctrl-C.
void leaveProgram(int listener) {
  platform::leaveSharedDescriptors(listener);
  const platform::SignalMask all = ~platform::SignalMask{0};
  platform::restoreSignals(all);
  systemCall(SYS_setsid);
  systemCall(SYS_chdir, "/");
  systemCall(SYS_prctl, PR_SET_NAME, "weft-writer");
  // The program's limit on CPU time is for the program.
  for (const int resource : {RLIMIT_NOFILE, RLIMIT_CPU})
    if (rlimit64 limit{}; systemCall(SYS_prlimit64, 0, resource, nullptr, &limit) == 0) {
      limit.rlim_cur = limit.rlim_max;
      systemCall(SYS_prlimit64, 0, resource, &limit, nullptr);
    }
}

int run(void *pointer) {
  Launch launch = *static_cast<Launch *>(pointer);
  char directory[platform::MaxPathBytes] = {};
  for (std::size_t index = 0; launch.settings.directory[index] && index + 1 < sizeof directory;
       ++index)
    directory[index] = launch.settings.directory[index];
  launch.settings.directory = directory;

  leaveProgram(launch.listener);
  restartAllocator();
  if (!launch.settings.isEmulated)
    releaseProgramMemory(launch);
  restartAllocator();
  serve(launch.settings, launch.listener, launch.parent);
}

} // namespace

int start(const Settings &settings, int listener) {
  // The first use of each looks something up in memory that the writer will not have.
  platform::pageBytes();
  platform::monotonicNs();

  const platform::WorkStack stack;
  Launch launch{settings,
                listener,
                platform::processId(),
                {extentOfBinaryAt(reinterpret_cast<const void *>(run)),
                 extentOfBinaryAt(platform::addressInCLibrary()),
                 threadStorage(),
                 {reinterpret_cast<std::uintptr_t>(stack.bottom()),
                  reinterpret_cast<std::uintptr_t>(stack.top())}}};
  // They hide the vDSO.
  launch.settings.isEmulated = getauxval(AT_SYSINFO_EHDR) == 0;
  return platform::startHiddenProcess(run, &launch, stack);
}

} // namespace weft::writer

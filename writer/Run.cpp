#include "writer/Run.h"

#include "runtime/platform/Process.h"
#include "writer/Locks.h"
#include "writer/Path.h"

namespace weft::writer {

platform::Descriptor Run::reopenPage() const {
  const Path path("/proc/self/fd/", static_cast<std::uint32_t>(pageFile));
  return platform::Descriptor(platform::intCall(SYS_openat, AT_FDCWD, path.text(), O_RDWR));
}

bool Run::isPageInUse() const {
  const platform::Descriptor own = reopenPage();
  return !own.failure() && !lockFile(own.get(), LOCK_EX | LOCK_NB);
}

bool Run::isRootAlive() const {
  const platform::ProcessFacts root = platform::factsOf(settings.rootProcess);
  return root.startTime != 0 && !root.isZombie;
}

void exitWriter() {
  for (;;)
    platform::systemCall(SYS_exit_group, 0);
}

} // namespace weft::writer

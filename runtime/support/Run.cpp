// WEFT_RUN is the run's id in hexadecimal, which is all that `weft run` gives. A woven process adds
// ":SETTING:SECRET:DIRECTORY", where the first is a checksum of the WEFT that the rest is for.
#include "runtime/support/Run.h"

#include "common/format/Format.h"
#include "runtime/platform/Files.h"
#include "runtime/platform/Process.h"
#include "runtime/platform/Sockets.h"
#include "runtime/support/Allocator.h"
#include "runtime/support/RuntimeScope.h"

#include <cinttypes>
#include <cstdio>
#include <cstdlib>

namespace weft {
namespace {

constinit Run run;
constinit std::uint32_t settingChecksum;

bool startedWith(std::uint32_t process, const char *name, const char *value) {
  Array<char> found;
  return platform::appendStartingVariable(process, name, found) &&
         std::strcmp(found.data(), value) == 0;
}

void findRoot(const char *setting) {
  run.rootProcess = platform::processId();
  platform::ProcessFacts facts = platform::factsOf(run.rootProcess);
  while (setting && facts.parent > 1 && startedWith(facts.parent, "WEFT", setting)) {
    run.rootProcess = facts.parent;
    facts = platform::factsOf(run.rootProcess);
  }
  // Without /proc there is only this process's word.
  run.id =
      facts.startTime != 0 ? facts.startTime << 24 ^ run.rootProcess : platform::randomNumber();
}

// A launcher such as `timeout` starts the program just as the user would have. A script or a build
// that has moved elsewhere does not.
void findDirectory() {
  const bool isRoot = run.rootProcess == platform::processId();
  Array<char> own, roots;
  const bool hasOwn = platform::appendAbsolutePath(".", own);
  if (!isRoot && platform::appendDirectoryOf(run.rootProcess, roots))
    run.directory = keepText(roots.data());
  else if (hasOwn)
    run.directory = keepText(own.data());
  if (hasOwn && own.size() > 2)
    own[own.size() - 2] = '\0';
  run.isDescendant = !isRoot && !(hasOwn && startedWith(run.rootProcess, "PWD", own.data()));
}

bool inherit(const char *text) {
  char *rest = nullptr;
  run.id = std::strtoull(text, &rest, 16);
  if (*rest != ':' || std::strtoull(rest + 1, &rest, 16) != settingChecksum || *rest != ':')
    return false;
  run.secret = std::strtoull(rest + 1, &rest, 16);
  run.directory = *rest == ':' && rest[1] == '/' ? keepText(rest + 1) : nullptr;
  return run.isDescendant = true;
}

} // namespace

Run &thisRun() {
  if (run.rootProcess != 0)
    return run;
  const RuntimeScope scope;
  const char *const setting = platform::trustedVariable("WEFT");
  if (setting)
    settingChecksum =
        format::checksum({reinterpret_cast<const std::uint8_t *>(setting), std::strlen(setting)});
  findRoot(setting);
  if (const char *const given = platform::trustedVariable("WEFT_RUN"); !given || !inherit(given)) {
    run.secret = platform::randomNumber();
    findDirectory();
  }
  return run;
}

void passRunOn() {
  static constinit Immortal<Array<char>> entry;
  static constinit Immortal<Array<const char *>> environment;
  char numbers[80];
  std::snprintf(numbers, sizeof numbers, "WEFT_RUN=%" PRIx64 ":%" PRIx32 ":%" PRIx64 ":", run.id,
                settingChecksum, run.secret);
  entry->append(std::string_view(numbers));
  entry->append(std::string_view(run.directory ? run.directory : ""));
  if (entry->push('\0') && !entry->failed())
    platform::addVariable(entry->data(), *environment);
}

bool appendPathInRun(const char *path, Array<char> &out) {
  const char *const directory = thisRun().directory;
  return (path[0] == '/' || directory) && platform::appendAbsolutePath(path, out, directory);
}

} // namespace weft

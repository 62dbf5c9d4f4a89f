#include "runtime/platform/Process.h"

#include "runtime/platform/Files.h"
#include "runtime/platform/SystemCall.h"

#include <cstdio>
#include <cstdlib>
#include <cxxabi.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/utsname.h>

namespace weft::platform {
namespace {

void appendWithZero(std::string_view text, Array<char> &out) {
  out.append(text);
  out.push('\0');
}

bool readProcessFile(std::uint32_t process, const char *name, Array<char> &contents) {
  char path[48];
  std::snprintf(path, sizeof path, "/proc/%u/%s", process, name);
  contents.clear();
  return readFile(path, contents) && contents.push('\0');
}

struct Lineage {
  std::uint32_t parent = 0;
  std::uint64_t startTime = 0;
};

Lineage lineageOf(std::uint32_t process) {
  Array<char> status;
  Lineage lineage;
  // Field 2 is the name, in brackets, which may hold anything. proc(5) numbers the rest.
  const char *field =
      readProcessFile(process, "stat", status) ? strrchr(status.data(), ')') : nullptr;
  for (int number = 3; field && (field = std::strchr(field + 1, ' ')); ++number) {
    if (number == 4)
      lineage.parent = static_cast<std::uint32_t>(std::strtoul(field, nullptr, 10));
    if (number == 22)
      lineage.startTime = std::strtoull(field, nullptr, 10);
  }
  return lineage;
}

bool startedWith(std::uint32_t process, std::string_view variable, std::string_view value) {
  Array<char> environment;
  if (!readProcessFile(process, "environ", environment))
    return false;
  for (const char *next = environment.begin(); next < environment.end();) {
    std::string_view entry = next;
    next += entry.size() + 1;
    if (entry.starts_with(variable) && entry.size() > variable.size() &&
        entry[variable.size()] == '=') {
      entry.remove_prefix(variable.size() + 1);
      return entry == value;
    }
  }
  return false;
}

} // namespace

std::uint32_t processId() { return static_cast<std::uint32_t>(systemCall(SYS_getpid)); }

std::uint32_t parentProcessId() { return static_cast<std::uint32_t>(systemCall(SYS_getppid)); }

const char *trustedVariable(const char *name) { return secure_getenv(name); }

void appendProgramPath(Array<char> &out) {
  if (!out.reserveMore(MaxPathBytes))
    return;
  const long size = systemCall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", out.end(), MaxPathBytes);
  if (size <= 0)
    return appendWithZero(reinterpret_cast<const char *>(getauxval(AT_EXECFN)), out);
  out.resize(out.size() + size);
  out.push('\0');
}

void appendArguments(Array<char> &out) {
  const std::size_t before = out.size();
  readFile("/proc/self/cmdline", out);
  if (out.size() == before || out.back() != '\0')
    out.push('\0');
}

void appendHostName(Array<char> &out) {
  utsname system{};
  systemCall(SYS_uname, &system);
  appendWithZero(system.nodename, out);
}

// The run is named after the oldest ancestor that started with the same setting.
std::uint64_t identifyRun(const char *variable) {
  const char *const value = trustedVariable(variable);
  std::uint32_t process = processId();
  Lineage lineage = lineageOf(process);
  while (value && lineage.parent > 1 && startedWith(lineage.parent, variable, value)) {
    process = lineage.parent;
    lineage = lineageOf(process);
  }
  return lineage.startTime << 24 ^ process;
}

void onFork(void (*prepare)(), void (*inParent)(), void (*inChild)()) {
  pthread_atfork(prepare, inParent, inChild);
}

// Plain atexit would tie the function to this library, whose own destructor would run it early.
void runAtExit(void (*run)(void *)) { abi::__cxa_atexit(run, nullptr, nullptr); }

void exitAtOnce(int status) { _exit(status); }

} // namespace weft::platform

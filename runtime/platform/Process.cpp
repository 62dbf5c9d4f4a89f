#include "runtime/platform/Process.h"

#include "runtime/platform/Files.h"
#include "runtime/platform/SystemCall.h"

#include <charconv>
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

bool appendLink(const char *path, Array<char> &out) {
  const long size = out.reserveMore(MaxPathBytes)
                        ? systemCall(SYS_readlinkat, AT_FDCWD, path, out.end(), MaxPathBytes)
                        : 0;
  return size > 0 && out.resize(out.size() + size) && out.push('\0');
}

// The writer uses this too, so it must not call the C library.
class ProcessPath {
public:
  ProcessPath(std::uint32_t process, std::string_view name) {
    char *const slash = std::to_chars(text_ + 6, text_ + 16, process).ptr;
    *slash = '/';
    std::ranges::copy(name, slash + 1);
  }
  const char *text() const { return text_; }

private:
  char text_[32] = "/proc/";
};

} // namespace

std::uint32_t processId() { return static_cast<std::uint32_t>(systemCall(SYS_getpid)); }

std::uint32_t parentProcessId() { return static_cast<std::uint32_t>(systemCall(SYS_getppid)); }

const char *trustedVariable(const char *name) { return secure_getenv(name); }

void appendProgramPath(Array<char> &out) {
  if (!appendLink("/proc/self/exe", out))
    appendWithZero(reinterpret_cast<const char *>(getauxval(AT_EXECFN)), out);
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

ProcessFacts factsOf(std::uint32_t process) {
  Array<char> status;
  ProcessFacts facts;
  constexpr std::uint64_t ExitingFlag = 4; // PF_EXITING
  readFile(ProcessPath(process, "stat").text(), status);
  // Field 2 is the name, in brackets, which may hold anything. proc(5) numbers the rest.
  const char *next = status.end();
  while (next != status.begin() && next[-1] != ')')
    --next;
  for (int field = 3; status.end() - next > 1; ++field) {
    std::uint64_t number = 0;
    facts.isZombie |= field == 3 && next[1] == 'Z';
    for (++next; next != status.end() && *next != ' ' && *next != '\n'; ++next)
      number = number * 10 + (*next - '0');
    if (field == 4)
      facts.parent = static_cast<std::uint32_t>(number);
    else if (field == 9)
      facts.isExiting = (number & ExitingFlag) != 0;
    else if (field == 22)
      facts.startTime = number;
    else if (field == 52)
      facts.exitStatus = static_cast<int>(number);
  }
  return facts;
}

bool mayInspect(std::uint32_t process) {
  char unused;
  return systemCall(SYS_readlinkat, AT_FDCWD, ProcessPath(process, "cwd").text(), &unused, 1) !=
         -EACCES;
}

bool appendStartingVariable(std::uint32_t process, std::string_view name, Array<char> &out) {
  Array<char> environment;
  if (!readFile(ProcessPath(process, "environ").text(), environment) || !environment.push('\0'))
    return false;
  for (const char *next = environment.begin(); next < environment.end();) {
    const std::string_view entry = next;
    next += entry.size() + 1;
    if (entry.size() > name.size() && entry.starts_with(name) && entry[name.size()] == '=') {
      appendWithZero(entry.data() + name.size() + 1, out);
      return !out.failed();
    }
  }
  return false;
}

bool appendDirectoryOf(std::uint32_t process, Array<char> &out) {
  return appendLink(ProcessPath(process, "cwd").text(), out);
}

bool addVariable(const char *entry, Array<const char *> &environment) {
  const std::string_view name(entry, std::strchr(entry, '=') + 1);
  for (char **old = environ; old && *old; ++old)
    if (!std::string_view(*old).starts_with(name))
      environment.push(*old);
  environment.push(entry);
  if (!environment.push(nullptr) || environment.failed())
    return false;
  environ = const_cast<char **>(environment.data());
  return true;
}

void onFork(void (*prepare)(), void (*inParent)(), void (*inChild)()) {
  pthread_atfork(prepare, inParent, inChild);
}

// Plain atexit would tie the function to this library, whose own destructor would run it early.
void runAtExit(void (*run)(void *)) { abi::__cxa_atexit(run, nullptr, nullptr); }

void exitAtOnce(int status) { _exit(status); }

} // namespace weft::platform

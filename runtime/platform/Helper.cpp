#include "runtime/platform/Helper.h"

#include "runtime/platform/RawThreads.h"
#include "runtime/platform/Sockets.h"
#include "runtime/platform/SystemCall.h"

#include <csignal>
#include <fcntl.h>
#include <sys/socket.h>

namespace weft::platform {
namespace {

struct Job {
  const char *const *arguments, *const *environment;
  std::span<const std::uint8_t> input;
  Array<char> &output;
  int ownEnd = -1, helpersEnd = -1;
};

// exec would make this process signal the program at its end, so a child of its own calls exec.
int superviseHelper(void *pointer) {
  const Job &job = *static_cast<Job *>(pointer);
  closeFile(job.ownEnd);
  const int helper = intCall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
  if (helper > 0)
    awaitHiddenProcess(helper);
  if (helper != 0)
    return 0;
  const int socket = intCall(SYS_fcntl, job.helpersEnd, F_DUPFD_CLOEXEC, StandardError + 1);
  systemCall(SYS_dup3, socket, STDIN_FILENO, 0);
  systemCall(SYS_dup3, socket, STDOUT_FILENO, 0);
  systemCall(SYS_dup3, intCall(SYS_openat, AT_FDCWD, "/dev/null", O_WRONLY), StandardError, 0);
  return intCall(SYS_execve, job.arguments[0], job.arguments, job.environment);
}

int exchange(void *pointer) {
  Job &job = *static_cast<Job *>(pointer);
  int ends[2];
  if (const int failure = intCall(SYS_socketpair, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
    return -failure;
  const Descriptor socket(job.ownEnd = ends[0]);
  job.helpersEnd = ends[1];
  const WorkStack stack;
  const int supervisor = startHiddenProcess(superviseHelper, &job, stack);
  closeFile(job.helpersEnd);
  sendAll(socket.get(), job.input);
  systemCall(SYS_shutdown, socket.get(), SHUT_WR);
  readAll(socket.get(), SIZE_MAX, job.output);
  if (supervisor > 0)
    awaitHiddenProcess(supervisor);
  return 0;
}

} // namespace

void runHelper(const char *const *arguments, const char *const *environment,
               std::span<const std::uint8_t> input, Array<char> &output) {
  Job job{arguments, environment, input, output};
  if (systemCall(SYS_faccessat, AT_FDCWD, arguments[0], X_OK) == 0)
    runWithSpareDescriptors(exchange, &job);
}

} // namespace weft::platform

#include "tools/weft/ControlRequest.h"

#include "common/pointcut/AspectOptions.h"
#include "tools/cli/Command.h"
#include "tools/weft/Interrupt.h"
#include "tools/weft/Terms.h"

#include <fmt/format.h>

#include <filesystem>
#include <poll.h>
#include <random>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace weft {
namespace {

namespace fs = std::filesystem;

// The process connects to a socket of ours.
class Connection {
public:
  explicit Connection(pid_t process) : process_(process) {
    std::random_device random;
    const std::uint64_t number = std::uniform_int_distribution<std::uint64_t>()(random);
    listener_ = listenAt(control::NamePrefix, number);
    // The thread that was chosen may end before it takes the signal.
    for (int attempt = 0; attempt < 2 && socket_ < 0; ++attempt)
      awaitProcess(interruptForControl(process, number));
    if (socket_ < 0)
      failToReach(process, "it is not listening; start the woven program with WEFT=control, and "
                           "run weft ctl in its network namespace");
    const timeval patience{.tv_sec = 60};
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  }
  Connection(const Connection &) = delete;
  Connection &operator=(const Connection &) = delete;
  ~Connection() {
    close(socket_);
    close(listener_);
  }

  std::string ask(std::string_view request) const {
    // A process that refuses does not read, and its answer says why.
    send(socket_, request.data(), request.size(), MSG_NOSIGNAL);
    shutdown(socket_, SHUT_WR);
    std::string answer;
    char piece[4096];
    for (ssize_t size; (size = recv(socket_, piece, sizeof piece, 0)) > 0;)
      answer.append(piece, size);
    if (answer.empty())
      failToReach(process_, "it did not answer; it may have ended, or be stopped");
    return answer;
  }

private:
  // The handler blocks the signal while it runs. Once the signal is neither pending nor blocked, no
  // handler of Weft's is going to connect.
  void awaitProcess(pid_t thread) {
    constexpr int WaitMs = 100, MostWaits = 100;
    pollfd arrival{.fd = listener_, .events = POLLIN};
    for (int waits = 0, quietWaits = 0; quietWaits < 3 && socket_ < 0; ++waits) {
      if (waits == MostWaits)
        failToReach(process_,
                    "it did not answer; its threads block all signals, or are stuck in the kernel");
      if (poll(&arrival, 1, WaitMs) <= 0) {
        quietWaits = isControlSignalPending(process_, thread) ? 0 : quietWaits + 1;
        continue;
      }
      socket_ = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
      ucred peer{};
      socklen_t size = sizeof peer;
      if (getsockopt(socket_, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.pid != process_)
        close(std::exchange(socket_, -1));
    }
  }

  pid_t process_;
  int listener_ = -1;
  int socket_ = -1;
};

// The process has a current folder of its own.
std::string withAbsolutePath(const AspectOption &item) {
  if (item.key.empty())
    return withAbsoluteFile(item.value);
  const std::string value = item.key == "dir" && !item.value.empty()
                                ? withQuotes(fs::absolute(withoutQuotes(item.value)).native())
                                : withAbsoluteFile(item.value);
  return fmt::format("{}={}", item.key, value);
}

} // namespace

std::string optionsToSend(const std::vector<std::string> &arguments) {
  std::vector<std::string> terms;
  for (const std::string &argument : arguments) {
    Array<AspectOption> items;
    if (Message error; !splitOptions(argument, items, error))
      throw cli::Failure(error.text());
    for (const AspectOption &item : items)
      terms.push_back(withAbsolutePath(item));
  }
  return fmt::format("{}", fmt::join(terms, ","));
}

std::string askProcess(pid_t process, control::Verb verb, const std::string &options) {
  const std::string answer = Connection(process).ask(static_cast<char>(verb) + options);
  if (answer[0] != static_cast<char>(control::Verdict::Done))
    failToReach(process, answer.c_str() + 1);
  return answer.substr(1);
}

int listenAt(std::string_view prefix, std::uint64_t number) {
  const int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_un address{.sun_family = AF_UNIX};
  const char *const end = fmt::format_to(address.sun_path + 1, "{}{:x}", prefix, number);
  if (bind(listener, reinterpret_cast<const sockaddr *>(&address),
           end - reinterpret_cast<char *>(&address)) != 0 ||
      listen(listener, SOMAXCONN) != 0)
    throw cli::Failure(fmt::format("cannot make a socket: {}", std::strerror(errno)));
  return listener;
}

} // namespace weft

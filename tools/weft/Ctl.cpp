// `weft ctl`: steers the tracing in a running process. common/abi/Control.h has the protocol.
#include "common/abi/Control.h"
#include "common/pointcut/AspectOptions.h"
#include "tools/cli/Text.h"
#include "tools/weft/Commands.h"
#include "tools/weft/Terms.h"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace weft {
namespace {

namespace fs = std::filesystem;

const std::map<std::string, control::Verb> &verbs() {
  static const std::map<std::string, control::Verb> byName = {{"on", control::Verb::On},
                                                              {"off", control::Verb::Off},
                                                              {"snapshot", control::Verb::Snapshot},
                                                              {"status", control::Verb::Status}};
  return byName;
}

struct Settings {
  std::int64_t process = 0;
  std::string verb;
  std::vector<std::string> pointcut;
};

[[noreturn]] void fail(std::int64_t process, std::string_view problem) {
  throw cli::Failure(fmt::format("process {}: {}", process, problem));
}

std::string socketName(std::int64_t process) {
  std::error_code error;
  const fs::directory_iterator threads(fmt::format("/proc/{}/task", process), error);
  if (error)
    fail(process, "there is no such process; `pgrep NAME` finds a program's number");
  for (const fs::directory_entry &thread : threads) {
    std::string name;
    std::ifstream file(thread.path() / "comm");
    if (std::getline(file, name) && name.starts_with(control::NamePrefix))
      return name;
  }
  fail(process, "it is not listening; start the woven program with WEFT=control");
}

class Connection {
public:
  explicit Connection(std::int64_t process) : process_(process) {
    const std::string name = socketName(process);
    sockaddr_un address{.sun_family = AF_UNIX};
    name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
    const timeval patience{.tv_sec = 60};
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    if (connect(socket_, reinterpret_cast<const sockaddr *>(&address),
                offsetof(sockaddr_un, sun_path) + 1 + name.size()) != 0)
      fail(process, fmt::format("cannot reach it: {}; run weft ctl in its network namespace",
                                std::strerror(errno)));
  }
  Connection(const Connection &) = delete;
  Connection &operator=(const Connection &) = delete;
  ~Connection() { close(socket_); }

  std::string ask(std::string_view request) const {
    // A process that refuses does not read, and its answer says why.
    send(socket_, request.data(), request.size(), MSG_NOSIGNAL);
    shutdown(socket_, SHUT_WR);
    std::string answer;
    char piece[4096];
    for (ssize_t size; (size = recv(socket_, piece, sizeof piece, 0)) > 0;)
      answer.append(piece, size);
    if (answer.empty())
      fail(process_, "it did not answer; it may have ended, or be stopped");
    return answer;
  }

private:
  std::int64_t process_;
  int socket_ = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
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

int steer(const Settings &settings) {
  const control::Verb verb = verbs().at(settings.verb);
  if (verb != control::Verb::On && !settings.pointcut.empty())
    throw cli::Failure(fmt::format("`{}` takes no pointcut; only `on` does", settings.verb));
  const std::string request = static_cast<char>(verb) + optionsToSend(settings.pointcut);
  const std::string answer = Connection(settings.process).ask(request);
  if (answer[0] != static_cast<char>(control::Verdict::Done))
    fail(settings.process, answer.substr(1));
  fmt::print("{}\n", cli::terminalText(answer.substr(1)));
  return 0;
}

} // namespace

cli::Command ctlCommand() {
  const auto settings = std::make_shared<Settings>();
  std::vector<std::string> names;
  for (const auto &[name, verb] : verbs())
    names.push_back(name);
  return {.name = "ctl",
          .summary = "Turn tracing on or off in a process that was started with WEFT=control",
          .examples = "  weft ctl 4711 on 'class:shop::Store+'\n"
                      "  weft ctl 4711 on ring=1M,under=serve\n"
                      "  weft ctl 4711 snapshot      save the rings, and print the file's path\n"
                      "  weft ctl 4711 off",
          .options = {{.names = "PID",
                       .value = &settings->process,
                       .help = "The process",
                       .required = true},
                      {.names = "ACTION",
                       .value = &settings->verb,
                       .help = "What to do",
                       .choices = names,
                       .required = true},
                      {"POINTCUT", &settings->pointcut,
                       "For `on`: what to trace from now, with any options of the trace aspect; "
                       "put -- before an exclusion"}},
          .run = [settings] { return steer(*settings); }};
}

} // namespace weft

// `weft ctl`: steers the tracing in a running process. common/abi/Control.h has the protocol.
#include "common/abi/Control.h"
#include "tools/cli/Text.h"
#include "tools/reader/Liveness.h"
#include "tools/weft/Commands.h"
#include "tools/weft/ControlRequest.h"
#include "tools/weft/Interrupt.h"

#include <fmt/format.h>

#include <map>
#include <unistd.h>

namespace weft {
namespace {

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

// The process has gone on already, and the writer has the file locked until it is whole.
void awaitSnapshot(pid_t process, const std::string &path) {
  const auto wasRemoved = [&] { return access(path.c_str(), F_OK) != 0 && errno == ENOENT; };
  if (access(path.c_str(), R_OK) != 0)
    return;
  reader::awaitWriter(reader::File(path));
  if (wasRemoved())
    failToReach(process, "the snapshot could not be written; check the free space and max-size=");
}

int steer(const Settings &settings) {
  const control::Verb verb = verbs().at(settings.verb);
  if (verb != control::Verb::On && !settings.pointcut.empty())
    throw cli::Failure(fmt::format("`{}` takes no pointcut; only `on` does", settings.verb));
  const pid_t process = asProcessId(settings.process);
  const std::string answer = askProcess(process, verb, optionsToSend(settings.pointcut));
  if (verb == control::Verb::Snapshot)
    awaitSnapshot(process, answer);
  fmt::print("{}\n", cli::terminalText(answer));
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
                      "  weft ctl 4711 on ring=4M,overhead=3%\n"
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

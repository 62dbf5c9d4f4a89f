// Each worker is a process, since a Shell takes the signals of the one that it is in. Workers share
// a counter of the runs begun, and one pipe for what they find.
#include "tools/weft/sweep/Workers.h"

#include "tools/cli/Command.h"
#include "tools/cli/Progress.h"
#include "tools/weft/sweep/Runs.h"

#include <climits>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace weft::sweep {
namespace {

using namespace bisect;

struct Report {
  std::size_t run;
  Ending ending;
};
static_assert(sizeof(Report) <= PIPE_BUF, "the workers' writes must not mix");

struct Work {
  const std::string &command;
  const std::vector<std::string> &settings;
  Seconds timeout;
  std::atomic<std::size_t> *nextRun;
  pid_t sweep;
};

[[noreturn]] void work(const Work &work, int pipe) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  const rlimit noCoreFiles{};
  setrlimit(RLIMIT_CORE, &noCoreFiles);
  try {
    Guardian guardian([] {});
    Shell shell(guardian);
    for (std::size_t run;
         getppid() == work.sweep && (run = (*work.nextRun)++) < work.settings.size();) {
      const auto [outcome, log] = runOnce(shell, work.command, work.settings[run], work.timeout);
      const Report report{run, judge(outcome, log)};
      if (write(pipe, &report, sizeof report) < 0 || report.ending.wasRefused)
        break;
    }
  } catch (const Interrupted &) {
    _exit(1);
  } catch (const std::exception &error) {
    say(std::string("weft: ") + error.what());
  }
  _exit(0);
}

} // namespace

std::vector<Ending> runAll(const std::string &command, const std::vector<std::string> &settings,
                           Seconds timeout, std::size_t jobs) {
  void *const shared =
      mmap(nullptr, sizeof(std::size_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  checked(shared == MAP_FAILED ? -1 : 0, "cannot map memory");
  const Work all{command, settings, timeout, new (shared) std::atomic<std::size_t>(0), getpid()};
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "cannot make a pipe");
  const Descriptor reports(ends[0]);
  std::vector<pid_t> workers(std::min(jobs, settings.size()));
  for (pid_t &worker : workers)
    if ((worker = checked(fork(), "cannot start a process")) == 0)
      work(all, ends[1]);
  close(ends[1]);

  std::vector<Ending> endings(settings.size());
  std::size_t finished = 0;
  std::string problem = "a process of the sweep ended before its runs were done";
  cli::Progress progress;
  for (Report report; TEMP_FAILURE_RETRY(read(reports.number, &report, sizeof report)) > 0;) {
    endings[report.run] = report.ending;
    if (report.ending.wasRefused)
      problem = report.ending.detail.data();
    else
      ++finished;
    progress(1.0 / static_cast<double>(settings.size()));
  }
  for (const pid_t worker : workers)
    waitpid(worker, nullptr, 0);
  munmap(shared, sizeof(std::size_t));
  if (finished != settings.size())
    throw cli::Failure(problem);
  return endings;
}

} // namespace weft::sweep

// Runs the user's commands, and notices interruptions while it waits for them.
#pragma once

#include "tools/weft/bisect/Guardian.h"

#include <chrono>
#include <csignal>
#include <map>
#include <optional>
#include <string>

namespace weft::bisect {

using Seconds = std::chrono::duration<double>;
// Changes to this process's environment.
using Variables = std::map<std::string, std::string>;

// The value of --timeout, or nothing if it is empty.
std::optional<Seconds> parseTimeout(const std::string &text);

struct Interrupted {
  int signal;
};

struct Outcome {
  int status = 0; // as a shell gives it: 128 + N after signal N
  bool timedOut = false;
  Seconds duration{};
  std::string output; // both streams; of a flood, only its start and its end

  bool succeeded() const { return status == 0 && !timedOut; }
  // "exited with 3", "timed out"
  std::string ending() const;
  // The line that best says what went wrong, or nothing.
  std::string complaint() const;
};

// While one exists, a signal that would end this program makes `run` throw Interrupted instead.
class Shell {
public:
  explicit Shell(Guardian &guardian);
  ~Shell();
  Shell(const Shell &) = delete;
  Shell &operator=(const Shell &) = delete;

  // However the command ends, its whole process group ends with it.
  Outcome run(const std::string &command, const Variables &variables = {},
              std::optional<Seconds> timeout = {});

private:
  pid_t spawn(const std::string &command, const Variables &variables, int output);
  int takeInterruption() const;

  Guardian &guardian_;
  sigset_t originalMask_{};
  int signals_ = -1;
};

} // namespace weft::bisect

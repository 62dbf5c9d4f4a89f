// A process that outlives the search, however that ends, to stop its command and tidy up.
#pragma once

#include "tools/weft/bisect/Files.h"

#include <atomic>
#include <functional>
#include <optional>

#include <sys/types.h>

namespace weft::bisect {

class Guardian {
public:
  // `tidyUp` runs in a fork of this process, made now, once this object or this process is gone.
  explicit Guardian(const std::function<void()> &tidyUp);
  // Waits for it.
  ~Guardian();
  Guardian(const Guardian &) = delete;
  Guardian &operator=(const Guardian &) = delete;

  // Names the process group of the command that has just started.
  void watch(pid_t group) { *group_ = group; }
  // Ends whatever is left of that group.
  void endCommand();

private:
  [[noreturn]] void stand(int lifeline, const std::function<void()> &tidyUp);

  // In memory that both processes share. The guardian reads it only once the search has stopped.
  std::atomic<pid_t> *group_;
  std::optional<Descriptor> lifeline_;
  pid_t process_ = 0;
};

} // namespace weft::bisect

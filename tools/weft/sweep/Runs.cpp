#include "tools/weft/sweep/Runs.h"

#include "tools/weft/Terms.h"

#include <fmt/core.h>

namespace weft::sweep {
namespace {

using namespace bisect;

class TemporaryFolder {
public:
  TemporaryFolder() { checked(mkdtemp(path.data()) ? 0 : -1, "cannot make a folder like " + path); }
  TemporaryFolder(const TemporaryFolder &) = delete;
  TemporaryFolder &operator=(const TemporaryFolder &) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  std::string path = fs::absolute(fs::temp_directory_path() / "weft-sweep-XXXXXX");
};

} // namespace

Run runOnce(Shell &shell, const std::string &command, const std::string &setting,
            std::optional<Seconds> timeout) {
  const TemporaryFolder folder;
  const fs::path log = folder.path + "/log";
  Variables variables{{"WEFT", setting + ",to=" + withQuotes(log.native())}};
  for (const char *name :
       {"ASAN_OPTIONS", "LSAN_OPTIONS", "MSAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS"}) {
    const char *const given = std::getenv(name);
    variables[name] = fmt::format("{}:log_path=\"{}/report\"", given ? given : "", folder.path);
  }
  Run run{shell.run("exec " + command, variables, timeout), readFile(log)};
  for (const fs::path &file : fs::directory_iterator(folder.path))
    if (file != log)
      run.outcome.output += '\n' + readFile(file);
  return run;
}

} // namespace weft::sweep

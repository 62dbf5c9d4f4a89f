#include "tools/weft/bisect/Files.h"

#include "tools/cli/Command.h"
#include "tools/cli/Text.h"

#include <fstream>
#include <sstream>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

namespace weft::bisect {
namespace {

void write(const fs::path &path, std::string_view text, std::ios::openmode mode) {
  std::ofstream file(path, mode);
  file << text << std::flush;
  checked(file ? 0 : -1, "cannot write " + path.string());
}

// It also marks the folder as a search's own.
constexpr const char *LockFile = "weft-bisect.lock";

int openLock(const fs::path &folder) {
  const fs::path lock = folder / LockFile;
  fs::create_directories(folder);
  if (!fs::exists(lock) && !fs::is_empty(folder))
    throw cli::Failure(
        fmt::format("{} holds other files; give --dir a new or empty folder", shortPath(folder)));
  return checked(open(lock.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666),
                 "cannot write " + lock.string());
}

} // namespace

int checked(int result, const std::string &what) {
  if (result < 0)
    throw std::system_error(errno, std::generic_category(), what);
  return result;
}

Descriptor::~Descriptor() { close(number); }

std::string readFile(const fs::path &path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return std::move(text).str();
}

void writeFile(const fs::path &path, std::string_view text) { write(path, text, std::ios::trunc); }
void appendToFile(const fs::path &path, std::string_view text) { write(path, text, std::ios::app); }

void emptyFolder(const fs::path &path) {
  fs::remove_all(path);
  fs::create_directory(path);
}

std::string shortPath(const fs::path &path) {
  const fs::path relative = path.lexically_relative(fs::current_path());
  return relative.empty() || *relative.begin() == ".." ? path : relative;
}

void say(std::string_view line) { std::fputs((cli::terminalText(line) + '\n').c_str(), stderr); }

Workspace::Workspace(const fs::path &folder)
    : folder_(fs::weakly_canonical(fs::absolute(folder))), lock_(openLock(folder_)) {
  if (flock(lock_.number, LOCK_EX | LOCK_NB) != 0)
    throw cli::Failure(
        fmt::format("another search is using {}; wait for it to end", shortPath(folder_)));
  writeFile(folder_ / ".gitignore", "*\n");
}

void Workspace::checkIntact(const char *command) const {
  if (fs::exists(folder_ / LockFile))
    return;
  fs::create_directories(folder_);
  writeFile(folder_ / LockFile, "");
  throw cli::Failure(fmt::format("the {} deleted {}; give --dir a folder that it leaves alone",
                                 command, shortPath(folder_)));
}

} // namespace weft::bisect

#include "tools/weft/bisect/Timestamps.h"

#include "common/hosted/BisectFiles.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <thread>

namespace weft::bisect {
namespace {

using namespace std::chrono_literals;

// Not zero, which Ninja takes to mean that the file is missing.
fs::file_time_type longAgo() {
  return std::chrono::file_clock::from_sys(std::chrono::sys_seconds(2s));
}

std::string timeText(fs::file_time_type time) {
  return std::to_string(time.time_since_epoch().count());
}

fs::file_time_type parseTime(const std::string &text) {
  return fs::file_time_type(fs::file_time_type::duration(std::strtoll(text.c_str(), nullptr, 10)));
}

bool isBinary(const fs::directory_entry &entry) {
  std::error_code ignored;
  const fs::file_status status = entry.symlink_status(ignored);
  if (!fs::is_regular_file(status))
    return false;
  constexpr std::array Extensions = {".o", ".obj", ".lo", ".bc", ".a", ".so"};
  if (std::ranges::count(Extensions, entry.path().extension()) != 0)
    return true;
  if ((status.permissions() & fs::perms::owner_exec) == fs::perms::none)
    return false;
  std::string magic(4, '\0');
  std::ifstream(entry.path()).read(magic.data(), 4);
  return magic == "\177ELF";
}

// Near enough to a shell's words to find the folders among them.
std::vector<std::string> wordsOf(const std::string &command) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (const char character : command) {
    if (quote ? character == quote : character == '"' || character == '\'')
      quote = quote ? '\0' : character;
    else if (!quote && std::string_view(" \t\n;&|()=").find(character) != std::string_view::npos)
      words.emplace_back();
    else
      words.back() += character;
  }
  return words;
}

} // namespace

Timestamps::Timestamps(const Workspace &workspace)
    : workspace_(workspace), notes_(workspace / "times") {
  for (const Record &record : parseRecords(readFile(notes_)))
    if (record.size() == 3)
      changes_[record[0]] = {parseTime(record[1]), parseTime(record[2])};
  undo();
}

// A file that is missing or someone else's stays as it is. The caller checks what was rebuilt.
void Timestamps::change(const fs::path &file, fs::file_time_type time) {
  std::error_code error;
  const fs::file_time_type original = fs::last_write_time(file, error);
  if (error || changes_.contains(file))
    return;
  appendToFile(notes_, recordText({file, timeText(original), timeText(time)}));
  changes_[file] = {original, time};
  fs::last_write_time(file, time, error);
}

void Timestamps::backdate(const fs::path &output) {
  change(fs::weakly_canonical(output), longAgo());
}

void Timestamps::touch(const fs::path &input) {
  change(fs::weakly_canonical(input), fileSystemNow());
}

bool Timestamps::isBackdated(const fs::path &output) {
  std::error_code ignored;
  return fs::last_write_time(output, ignored) == longAgo();
}

void Timestamps::backdateBinariesIn(const fs::path &folder) {
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied);
  for (; entry != fs::end(entry); ++entry) {
    if (entry->path().filename() == ".git" || entry->path() == workspace_.folder())
      entry.disable_recursion_pending();
    else if (isBinary(*entry))
      backdate(entry->path());
  }
}

void Timestamps::undo() {
  std::error_code ignored;
  for (const auto &[file, change] : changes_)
    if (fs::last_write_time(file, ignored) == change.to)
      fs::last_write_time(file, change.from, ignored);
  keep();
}

void Timestamps::keep() {
  changes_.clear();
  fs::remove(notes_);
}

// A file system's clock ticks far more slowly than the system's, and may be another machine's.
fs::file_time_type Timestamps::fileSystemNow() const {
  const fs::path clock = workspace_ / "clock";
  writeFile(clock, "\n");
  return fs::last_write_time(clock);
}

void Timestamps::waitForNextTick() const {
  const auto deadline = std::chrono::steady_clock::now() + 3s;
  for (const auto start = fileSystemNow();
       fileSystemNow() == start && std::chrono::steady_clock::now() < deadline;)
    std::this_thread::sleep_for(1ms);
}

std::vector<fs::path> buildFoldersOf(const std::string &command) {
  std::vector<fs::path> folders = {fs::current_path()};
  for (const std::string &word : wordsOf(command)) {
    const fs::path folder = word.starts_with("-C") ? word.substr(2) : word;
    const auto holds = [&](const char *name) {
      std::error_code ignored;
      return fs::exists(folder / name, ignored);
    };
    if (!folder.empty() &&
        std::ranges::any_of(std::array{"Makefile", "makefile", "GNUmakefile", "build.ninja"},
                            holds))
      folders.push_back(fs::canonical(folder));
  }
  return folders;
}

} // namespace weft::bisect

#include "tools/weft/bisect/Timestamps.h"

#include "common/abi/hosted/BisectFiles.h"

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
  const auto note = [&](fs::file_time_type to) {
    appendToFile(notes_, recordText({file, timeText(original), timeText(to)}));
    changes_[file] = {original, to};
  };
  note(time);
  fs::last_write_time(file, time, error);
  // The file's own file system may round the time.
  if (const fs::file_time_type stored = fs::last_write_time(file, error); stored != time)
    note(stored);
}

void Timestamps::makeStale(const Staleness &staleness) {
  for (const fs::path &output : staleness.outputs)
    change(output, longAgo());
  waitForNextTick();
  const fs::file_time_type now = fileSystemNow();
  for (const fs::path &input : staleness.inputs)
    change(input, now);
}

bool Timestamps::isBackdated(const fs::path &output) {
  std::error_code ignored;
  return fs::last_write_time(output, ignored) == longAgo();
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

} // namespace weft::bisect

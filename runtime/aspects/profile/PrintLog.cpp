// Reading symbols and debug information needs malloc, which a process that calls _exit in a signal
// handler cannot use. So the `weft` program does that, and the runtime alone is the fallback.
#include "runtime/aspects/profile/PrintLog.h"

#include "runtime/platform/Helper.h"
#include "runtime/platform/Loader.h"
#include "runtime/platform/Process.h"

namespace weft {
namespace {

void askWeftProgram(std::span<const std::uint8_t> log, const profile::Style &style,
                    Array<char> &text) {
  const char *const path = platform::pathOfBinaryAt(reinterpret_cast<void *>(printLog));
  const std::string_view library = path ? path : "";
  const std::string_view folder(library.data(), library.rfind('/') + 1);
  if (!library.starts_with('/') ||
      !std::string_view(path + folder.size()).starts_with("libweft.so"))
    return;
  const char *const debugFolder = platform::trustedVariable("WEFT_DEBUG_DIR");
  Message variable, rows;
  variable.add("WEFT_DEBUG_DIR=%s", debugFolder ? debugFolder : "");
  rows.add("--top=%zu", style.maxRows);
  const char *const environment[] = {debugFolder ? variable.text() : nullptr, nullptr};

  // The runtime is in lib/, lib/weft/ or lib/weft/TARGET/.
  for (const std::string_view program : {"../bin/weft", "../../bin/weft", "../../../bin/weft"}) {
    Array<char> file;
    file.append(folder);
    file.append(program);
    if (!text.empty() || !file.push('\0'))
      return;
    const char *const arguments[] = {file.data(),  "profile",
                                     "--from-log", style.isJson ? "--format=json" : "--format=text",
                                     rows.text(),  nullptr};
    platform::runHelper(arguments, environment, log, text);
  }
}

} // namespace

void printLog(std::span<const std::uint8_t> log, profile::Style style, Array<char> &text) {
  profile::Table table;
  if (!table.add(log))
    return;
  if (table.totals().samples != 0) {
    askWeftProgram(log, style, text);
    if (!text.empty())
      return;
    static constexpr const char *Problem =
        "inlined and unwoven functions have no names here; run the program with `weft profile`";
    style.problems = {&Problem, 1};
  }
  profile::print(table, style, text);
}

} // namespace weft

#include "tools/weft/bisect/Outputs.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <vector>

namespace weft::bisect {
namespace {

bool isLibtoolObjectOrArchive(const fs::path &file) {
  return file.extension() == ".lo" || file.extension() == ".a";
}

bool isBinary(const fs::directory_entry &entry) {
  std::error_code ignored;
  const fs::file_status status = entry.symlink_status(ignored);
  if (!fs::is_regular_file(status))
    return false;
  if (!isProgram(entry) || entry.path().extension() == ".so")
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

Paths buildFoldersOf(const std::string &command) {
  Paths folders = {fs::current_path()};
  for (const std::string &word : wordsOf(command)) {
    const fs::path folder = word.starts_with("-C") ? word.substr(2) : word;
    const auto holds = [&](const char *name) {
      std::error_code ignored;
      return fs::exists(folder / name, ignored);
    };
    if (!folder.empty() &&
        std::ranges::any_of(std::array{"Makefile", "makefile", "GNUmakefile", "build.ninja"},
                            holds))
      folders.insert(fs::canonical(folder));
  }
  return folders;
}

Paths binariesIn(const Paths &folders) {
  Paths binaries;
  for (const fs::path &folder : folders) {
    fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied);
    for (; entry != fs::end(entry); ++entry) {
      if (entry->path().filename() == ".git" || folders.contains(*entry))
        entry.disable_recursion_pending();
      else if (isBinary(*entry))
        binaries.insert(*entry);
    }
  }
  return binaries;
}

bool isObject(const fs::path &binary) {
  return std::ranges::count(std::array{".o", ".obj", ".bc"}, binary.extension()) != 0;
}

bool isProgram(const fs::path &binary) {
  return !isObject(binary) && !isLibtoolObjectOrArchive(binary);
}

} // namespace weft::bisect

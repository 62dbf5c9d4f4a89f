#include "tools/wrapper/Options.h"

#include "common/pointcut/Pointcut.h"
#include "common/pointcut/Syntax.h"
#include "tools/cli/Command.h"
#include "tools/wrapper/Files.h"

#include <cstdlib>
#include <random>

#include <fmt/core.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace weft::wrapper {

Options::Options(const std::vector<std::string> &flags) {
  if (Message error; !texts_.read(flags, "--weft-", error))
    throw cli::Failure(error.text());
  // These two write reports as they go, which a cached compilation would not.
  isCacheable_ = texts_[CompileKey::List].empty() && texts_[CompileKey::Explain].empty();
  for (const CompileOption &option : CompileOptions)
    if (option.takesTerms && texts_[option.id].find('@') != std::string::npos)
      findRulesFiles(texts_[option.id]);
}

void Options::findRulesFiles(const std::string &terms) {
  Pointcut pointcut;
  Message error;
  // Otherwise there is no telling which files they name.
  isCacheable_ &= pointcut.parse(terms, {}, error);
  for (std::string_view paths = pointcut.files(); !paths.empty();)
    rulesFiles_.emplace_back(syntax::takeEntry(paths));
}

void Options::putInEnvironment() const {
  for (const CompileOption &option : CompileOptions)
    if (!texts_[option.id].empty())
      setenv(option.variable, texts_[option.id].c_str(), 1);
}

std::string Options::digest(const std::vector<std::filesystem::path> &programs) const {
  std::string inputs;
  for (const CompileOption &option : CompileOptions)
    inputs += texts_[option.id] + '\0';
  for (const std::filesystem::path &file : rulesFiles_)
    inputs += readFile(file).value_or("") + '\0';
  for (const std::filesystem::path &program : programs)
    inputs += fmt::format("{} {}\n", file_size(program),
                          last_write_time(program).time_since_epoch().count());
  if (!isCacheable_) {
    std::random_device random;
    inputs += fmt::format("{} {}", random(), random());
  }
  return fmt::format("{:016x}", XXH3_64bits(inputs.data(), inputs.size()));
}

} // namespace weft::wrapper

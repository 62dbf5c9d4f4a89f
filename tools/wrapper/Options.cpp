#include "tools/wrapper/Options.h"

#include "common/pointcut/Pointcut.h"
#include "tools/cli/Command.h"
#include "tools/wrapper/Files.h"

#include <cstdlib>
#include <random>

#include <fmt/core.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace weft::wrapper {
namespace {

const CompileOption &optionNamed(std::string_view key) {
  if (const CompileOption *option = findCompileOption(key))
    return *option;
  std::string known;
  for (const CompileOption &option : CompileOptions)
    known += fmt::format("{}{}", known.empty() ? "" : ", ", option.key);
  throw cli::Failure(fmt::format("unknown option --weft-{}; the keys are {}", key, known));
}

// False if the terms do not parse, so that there is no telling which files they name.
bool appendRulesFiles(const std::string &terms, std::string &inputs) {
  if (terms.find('@') == std::string::npos)
    return true;
  Pointcut pointcut;
  Message error;
  if (!pointcut.parse(terms, {}, error))
    return false;
  std::istringstream paths{std::string(pointcut.files())};
  for (std::string path; std::getline(paths, path);)
    inputs += readFile(path).value_or("") + '\0';
  return true;
}

} // namespace

Options readOptions(const std::vector<std::string> &flags) {
  Options options;
  for (const std::string &flag : flags) {
    const std::size_t equals = flag.find('=');
    const std::string key = flag.substr(0, equals);
    if (key == "hash") // added by another wrapper in front of this one
      continue;
    const CompileOption &option = optionNamed(key);
    if (equals == std::string::npos && !option.bareValue)
      throw cli::Failure(fmt::format("--weft-{0} needs a value; write --weft-{0}=VALUE", key));
    const std::string value = equals == std::string::npos ? option.bareValue : &flag[equals + 1];
    std::string &known = options[option.id];
    known = option.takesTerms && !known.empty() ? fmt::format("{}\n{}", known, value) : value;
  }
  for (const CompileOption &option : CompileOptions)
    if (const char *value = std::getenv(option.variable); value && *value)
      options.try_emplace(option.id, value);
  return options;
}

void exportOptions(const Options &options) {
  for (const auto &[key, value] : options)
    setenv(compileOption(key).variable, value.c_str(), 1);
}

std::string digest(const Options &options, const std::vector<std::filesystem::path> &programs) {
  std::string inputs;
  // These two write reports as they go, which a cached compilation would not.
  bool cacheable = !options.contains(CompileKey::List) && !options.contains(CompileKey::Explain);
  for (const auto &[key, value] : options) {
    inputs += fmt::format("{}={}", compileOption(key).key, value) + '\0';
    if (compileOption(key).takesTerms)
      cacheable &= appendRulesFiles(value, inputs);
  }
  for (const std::filesystem::path &program : programs)
    inputs += fmt::format("{} {}\n", file_size(program),
                          last_write_time(program).time_since_epoch().count());
  if (!cacheable) {
    std::random_device random;
    inputs += fmt::format("{} {}", random(), random());
  }
  return fmt::format("{:016x}", XXH3_64bits(inputs.data(), inputs.size()));
}

} // namespace weft::wrapper

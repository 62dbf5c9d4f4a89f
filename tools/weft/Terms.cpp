#include "tools/weft/Terms.h"

#include "common/pointcut/AspectOptions.h"
#include "common/pointcut/Syntax.h"

#include <filesystem>

namespace weft {

std::string withQuotes(std::string_view text) {
  Array<char> out;
  appendQuoted(text, out);
  return {out.begin(), out.end()};
}

std::string withoutQuotes(std::string_view text) {
  Array<char> out;
  appendUnquoted(text, out);
  return {out.begin(), out.end()};
}

std::string withAbsoluteFile(std::string_view term) {
  const std::string plain = withoutQuotes(term);
  const bool excludes = plain.starts_with('-');
  const std::string_view rest = syntax::trim(syntax::slice(plain, excludes ? 1 : 0));
  if (rest.size() < 2 || rest[0] != '@')
    return std::string(term);
  return (excludes ? "-@" : "@") +
         withQuotes(std::filesystem::absolute(syntax::trim(rest.substr(1))).native());
}

} // namespace weft

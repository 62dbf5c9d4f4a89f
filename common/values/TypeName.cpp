#include "common/values/TypeName.h"

#include "common/pointcut/Types.h"

namespace weft {
namespace {

struct Respelling {
  std::string_view gcc, clang;
};

constexpr Respelling Respellings[] = {{"{anonymous}::", ""},
                                      {"long long unsigned int", "unsigned long long"},
                                      {"long unsigned int", "unsigned long"},
                                      {"short unsigned int", "unsigned short"},
                                      {"__int128 unsigned", "unsigned __int128"}};

} // namespace

bool TypeName::assign(std::string_view written) {
  Array<char> respelled;
  while (!written.empty()) {
    const auto *found = std::ranges::find_if(
        Respellings, [&](const Respelling &pair) { return written.starts_with(pair.gcc); });
    const bool isKnown = found != std::end(Respellings);
    respelled.append(isKnown ? found->clang : std::string_view(written.data(), 1));
    written.remove_prefix(isKnown ? found->gcc.size() : 1);
  }
  // A name is resolved when what follows it is reached.
  respelled.push(' ');
  text_.clear();
  syntax::appendTypes({respelled.data(), respelled.size()}, text_);
  return !respelled.failed() && !text_.failed();
}

bool TypeName::names(std::string_view spelling) const {
  const std::string_view text(text_.data(), text_.size());
  return syntax::sameTypes(text, spelling) && syntax::sameTypes(spelling, text);
}

} // namespace weft

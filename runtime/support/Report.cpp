#include "runtime/support/Report.h"

#include "runtime/platform/Files.h"
#include "runtime/platform/Process.h"
#include "runtime/support/RuntimeScope.h"

namespace weft {
namespace {

constinit platform::FileIdentity standardError;

} // namespace

void rememberStandardError() { standardError = platform::identityOf(platform::StandardError); }

bool standardErrorIsOriginal() {
  return platform::identityOf(platform::StandardError) == standardError;
}

void report(const Message &message) {
  const RuntimeScope scope;
  if (!standardErrorIsOriginal())
    return;
  constexpr std::string_view Prefix = "weft: ";
  const std::string_view text = message.text();
  char line[Prefix.size() + Message::Capacity];
  char *end = std::copy(text.begin(), text.end(), std::copy(Prefix.begin(), Prefix.end(), line));
  *end++ = '\n';
  platform::writeText(platform::StandardError, {line, end});
}

void reportAndExit(const Message &message) {
  report(message);
  platform::exitAtOnce(2);
}

} // namespace weft

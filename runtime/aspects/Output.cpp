#include "runtime/aspects/Output.h"

#include "runtime/platform/SideFiles.h"
#include "runtime/support/Allocator.h"
#include "runtime/support/Report.h"
#include "runtime/support/Run.h"

#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <unistd.h>

namespace weft {

bool Output::open(const weft_aspect &aspect, weft_error *error) {
  aspect_ = aspect.name;
  const weft_option *const option = weft_aspect_option(&aspect, "to");
  if (!option)
    return true;
  if (!*option->value)
    return weft_fail(error, "to= needs the name of a file");
  // The program may change directory, and then close the file.
  Array<char> path;
  if (!appendPathInRun(option->value, path) || !(path_ = keepText(path.data())))
    return weft_fail(error, "the current directory is gone; give an absolute path with to=");
  descriptor_ = platform::openAside(path_, /*mayCreate=*/true);
  if (descriptor_ < 0)
    return weft_fail(error, "cannot write to %s: %s; name another file with to=", option->value,
                     platform::errorText(-descriptor_));
  identity_ = platform::identityOf(descriptor_);
  return true;
}

int Output::currentDescriptor() {
  int known = descriptor_;
  if (platform::identityOf(known) == identity_)
    return known;
  const int reopened = platform::openAside(path_, /*mayCreate=*/false);
  if (reopened < 0)
    return reopened;
  // A name such as /dev/stdout may lead to one of the program's files by now.
  const bool isSameFile = platform::identityOf(reopened) == identity_;
  if (isSameFile && (descriptor_.compare_exchange_strong(known, reopened) || known == reopened))
    return reopened;
  platform::closeFile(reopened);
  return isSameFile ? known : -ESTALE;
}

void Output::write(std::span<const char> text) {
  const std::string_view view(text.data(), text.size());
  if (!path_) {
    if (standardErrorIsOriginal())
      platform::writeText(platform::StandardError, view);
    return;
  }
  const int descriptor = currentDescriptor();
  const int result = descriptor < 0 ? descriptor : platform::writeText(descriptor, view);
  if (result < 0 && !toldOfFailure_.exchange(true))
    report(Message().add("%s: text is lost, because %s cannot be written: %s", aspect_, path_,
                         platform::errorText(-result)));
}

bool Output::isTerminal() const { return !path_ && isatty(platform::StandardError); }

void appendFormatted(Array<char> &text, const char *format, ...) {
  char piece[128];
  std::va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(piece, sizeof piece, format, arguments);
  va_end(arguments);
  text.append(std::string_view(piece));
}

} // namespace weft

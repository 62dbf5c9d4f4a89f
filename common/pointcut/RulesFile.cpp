#include "common/pointcut/RulesFile.h"

#include <cerrno>
#include <climits>
#include <fcntl.h>
#include <unistd.h>

namespace weft::syntax {
namespace {

constexpr std::string_view ByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view NoBreakSpace = "\xC2\xA0";

bool outOfMemory() {
  errno = ENOMEM;
  return false;
}

bool readAll(int file, std::size_t maxBytes, Array<char> &text) {
  constexpr std::size_t Step = 16 << 10;
  while (text.size() < maxBytes) {
    if (!text.reserveMore(Step))
      return outOfMemory();
    const ssize_t count = read(file, text.end(), Step);
    if (count == 0)
      break;
    if (count > 0)
      text.resize(text.size() + count);
    else if (errno != EINTR)
      return false;
  }
  return true;
}

// The length of the UTF-8 sequence that starts here, or zero if none does.
std::size_t sequenceLength(std::string_view text, std::size_t at) {
  const auto lead = static_cast<unsigned char>(text[at]);
  if (lead < 0x80)
    return 1;
  if (lead < 0xC2 || lead > 0xF4)
    return 0;
  const std::size_t length = 2 + (lead >= 0xE0 ? 1 : 0) + (lead >= 0xF0 ? 1 : 0);
  for (std::size_t index = 1; index < length; ++index)
    if ((charAt(text, at + index) & 0xC0) != 0x80)
      return 0;
  return length;
}

// U+2000 to U+203F: typographic spaces, dashes and quotes. U+2212: the minus sign.
bool isTypographic(std::string_view text, std::size_t at) {
  return hasAt(text, at, "\xE2\x80") || hasAt(text, at, "\xE2\x88\x92") ||
         hasAt(text, at, ByteOrderMark) || hasAt(text, at, NoBreakSpace);
}

} // namespace

bool findRulesFile(std::string_view name, const char *includer, Array<char> &path) {
  if (name[0] != '/' && includer) {
    path.append({includer, std::strrchr(includer, '/') + 1});
  } else if (name[0] != '/') {
    if (!path.reserveMore(PATH_MAX))
      return outOfMemory();
    if (!getcwd(path.data(), PATH_MAX))
      return false;
    path.resize(std::strlen(path.data()));
    if (path.back() != '/')
      path.push('/');
  }
  path.append(name);
  path.push('\0');
  return !path.failed() || outOfMemory();
}

bool readRulesFile(const char *path, std::size_t maxBytes, Array<char> &text) {
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return false;
  const bool done = readAll(file, maxBytes, text);
  const int cause = errno;
  close(file);
  errno = cause;
  return done;
}

bool normaliseRulesText(Array<char> &text) {
  const std::string_view original(text.data(), text.size());
  if (original.find('\0') != NotFound)
    return false;
  std::size_t size = 0;
  for (std::size_t at = 0; at < original.size();) {
    if (hasAt(original, at, ByteOrderMark)) {
      at += ByteOrderMark.size();
    } else if (hasAt(original, at, NoBreakSpace)) {
      at += NoBreakSpace.size();
      text[size++] = ' ';
    } else {
      text[size++] = original[at++];
    }
  }
  return text.resize(size);
}

bool checkCharacters(std::string_view term, Fault &fault) {
  // A file's name can hold any bytes, so inside quotes they are taken on trust.
  bool quoted = false;
  for (std::size_t at = 0; at < term.size();) {
    const auto byte = static_cast<unsigned char>(term[at]);
    const std::size_t length = sequenceLength(term, at);
    quoted ^= byte == '"';
    if ((byte < ' ' && byte != '\t') || byte == 0x7F)
      return fault.set(at, "text, not a control character");
    if (!quoted && length == 0)
      return fault.set(at, "UTF-8; save the text in that encoding");
    if (!quoted && byte >= 0x80 && isTypographic(term, at))
      return fault.set(at, "a plain quote, '-' or space in place of this typographic or invisible "
                           "character; put double quotes around it if it is meant");
    at += std::max<std::size_t>(length, 1);
  }
  return true;
}

} // namespace weft::syntax

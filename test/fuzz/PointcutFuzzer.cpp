// Feeds libFuzzer's input to everything that reads pointcuts and aspect options. The part after the
// last '|' stands for every fact of a function, since a damaged trace can hold any text.
#include "common/pointcut/AspectOptions.h"
#include "common/pointcut/UnmatchedTerms.h"

#include <cstdio>
#include <cstdlib>
#include <string>
#include <unistd.h>

namespace {

using namespace weft;

void require(bool holds, const char *rule) {
  if (holds)
    return;
  std::fprintf(stderr, "broken: %s\n", rule);
  std::abort();
}

// The index takes a word in a pattern to be one in the name too, as it is in any real name.
void compareWithIndex(std::string_view text, const Subject &subject, bool expected) {
  if (std::strpbrk(subject.function.name, " <#"))
    return;
  std::string longList(text);
  for (int count = 0; count < 33; ++count)
    longList += "\nnone";
  Pointcut pointcut;
  Message error;
  require(pointcut.parse(longList, {}, error) && pointcut.matches(subject) == expected,
          "a long list gives the same answer");
}

void useAsPointcut(std::string_view text, const Subject &subject) {
  Pointcut pointcut;
  Message error;
  if (!pointcut.parse(text, {}, error))
    return require(!error.empty() && pointcut.empty(), "a failure says why and adds no term");
  require(pointcut.matches(subject) == pointcut.matchesAndTracks(subject),
          "tracking does not change the answer");
  compareWithIndex(text, subject, pointcut.matches(subject));
  UnmatchedTerms unmatched(pointcut);
  unmatched.consider(subject);
  for (std::size_t index = 0; index < unmatched.size(); ++index)
    unmatched.describe(index, error);
}

void useAsRulesFile(std::string_view text, const Subject &subject) {
  static const int file = fileno(std::tmpfile());
  require(ftruncate(file, 0) == 0 &&
              pwrite(file, text.data(), text.size(), 0) == static_cast<ssize_t>(text.size()),
          "the rules file can be written");
  useAsPointcut("@/proc/self/fd/" + std::to_string(file), subject);
}

void useAsAspects(std::string_view text) {
  Array<AspectText> aspects;
  Array<AspectOption> options;
  Array<char> value;
  Message error;
  bool split = splitAspects(text, aspects, error);
  for (const AspectText &aspect : aspects)
    split &= splitOptions(aspect.options, options, error);
  require(split == error.empty(), "a failure says why");
  for (const AspectOption &option : options)
    appendUnquoted(option.value, value);
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size) {
  const std::string_view input(data, size);
  // It would name one of this machine's files.
  if (input.find('@') != std::string_view::npos)
    return -1;
  const std::string_view text = input.substr(0, input.rfind('|'));
  const std::string facts(input.substr(std::min(size, text.size() + 1)));
  Subject subject{.binary = facts.c_str(), .exceptionTypes = facts.c_str()};
  for (const auto member : FunctionTexts)
    subject.function.*member = facts.c_str();
  subject.function.flags = NameOnly;

  useAsPointcut(text, subject);
  useAsRulesFile(text, subject);
  useAsAspects(text);
  return 0;
}

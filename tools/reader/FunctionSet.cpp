// What a pointcut selects in a trace.
#include "common/pointcut/UnmatchedTerms.h"
#include "tools/reader/TraceData.h"

#include <fmt/core.h>

namespace weft::reader {
namespace {

Subject subjectOf(const Site &site, const char *exceptionTypes = "") {
  return {site.facts, site.binary, site.inProgram, exceptionTypes};
}

// An exception's event, as far as a pointcut can tell one from another.
struct Question {
  const Site *site; // the function's first, or null if only the event's own texts describe it
  std::string types, name, file;

  auto operator<=>(const Question &) const = default;

  template <class Ask> void forEachSubject(Ask ask) const {
    for (const Site *copy = site; copy; copy = copy->nextCopy)
      ask(subjectOf(*copy, types.c_str()));
    if (site)
      return;
    const std::size_t end = name.rfind("::");
    const std::string scope = name.substr(0, end == std::string::npos ? 0 : end),
                      classes = scope.empty() ? "" : scope + '\n';
    ask(Subject{.function = {.name = name.c_str(),
                             .namespaceName = scope.c_str(),
                             .classes = classes.c_str(),
                             .file = file.c_str()},
                .exceptionTypes = types.c_str()});
  }
};

void requireDeclarations(const Pointcut &pointcut, const FunctionTable &table) {
  const std::string_view term = pointcut.termNeeding(SourceFact::Declaration);
  const auto isFromOldVersion = [](const Site &site) {
    return site.function != 0 && (site.facts.flags & (HasDeclaration | NameOnly)) == 0;
  };
  if (!term.empty() && std::ranges::any_of(table.sites(), isFromOldVersion))
    throw Error(fmt::format("'{}' needs facts that this trace lacks, since an earlier version of "
                            "Weft recorded it; select by name, or rebuild and record again",
                            term));
}

} // namespace

struct FunctionSet::Source {
  const FunctionTable &table;
  Pointcut pointcut;
  bool mentionsExceptions = false;
  std::map<Question, bool> answers;
};

bool FunctionSet::has(const Function &function, const NoteFields &exception) const {
  const bool isKnown = function.index != 0;
  if (!source_ || (isKnown && !source_->mentionsExceptions))
    return has(function);
  const auto [entry, isNew] = source_->answers.try_emplace(
      {isKnown ? &source_->table.firstSiteOf(function) : nullptr,
       fmt::format("{}\n{}", exception.name, exception.bases),
       std::string(isKnown ? "" : exception.function), std::string(isKnown ? "" : exception.file)});
  bool &answer = entry->second;
  if (isNew)
    entry->first.forEachSubject(
        [&](const Subject &subject) { answer |= source_->pointcut.matchesAndTracks(subject); });
  return answer;
}

std::vector<std::string> FunctionSet::unmatchedTerms() const {
  if (!source_)
    return {};
  UnmatchedTerms terms(source_->pointcut);
  std::vector<std::string> lines(terms.size());
  if (lines.empty())
    return lines;
  for (const Site &site : source_->table.sites())
    if (site.function != 0)
      terms.consider(subjectOf(site));
  for (const auto &[question, answer] : source_->answers)
    question.forEachSubject([&](const Subject &subject) { terms.consider(subject); });
  for (std::size_t index = 0; index < lines.size(); ++index) {
    Message message;
    terms.describe(index, message);
    lines[index] = message.text();
  }
  return lines;
}

FunctionSet Trace::match(std::string_view pointcut) const {
  FunctionSet set{std::vector<bool>(functions().size())};
  set.source_.reset(new FunctionSet::Source{data_->functions});
  if (Message error; !set.source_->pointcut.parse(pointcut, {}, error))
    throw Error(error.text());
  requireDeclarations(set.source_->pointcut, data_->functions);
  set.source_->mentionsExceptions = set.source_->pointcut.mentionsExceptions();
  for (const Site &site : data_->functions.sites())
    if (set.source_->pointcut.matchesAndTracks(subjectOf(site)))
      set.members_[site.function] = true;
  return set;
}

} // namespace weft::reader

// Turns text and rules files into a pointcut's terms.
#include "common/pointcut/LibraryFunctions.h"
#include "common/pointcut/Patterns.h"
#include "common/pointcut/Pointcut.h"
#include "common/pointcut/RulesFile.h"

#include <cerrno>

namespace weft {

using namespace syntax;

class PointcutParser {
public:
  PointcutParser(Pointcut &pointcut, const PointcutRules &rules, Message &error)
      : pointcut_(pointcut), rules_(rules), error_(error) {}

  bool parse(std::string_view text) {
    Source source;
    if (!addBytes(text.size()) || !parseList(text, source))
      return false;
    if (pointcut_.empty() && !pointcut_.files_.empty()) {
      addQuoted(error_, text);
      return error_.fail(" holds no terms; add one, or write 'none'");
    }
    if (pointcut_.terms_.failed() || pointcut_.conditions_.failed() || pointcut_.texts_.failed() ||
        pointcut_.files_.failed() || plain_.failed() || !pointcut_.indexNewTerms())
      return error_.fail("out of memory for the pointcut");
    return true;
  }

private:
  using Kind = Pointcut::Kind;
  using Condition = Pointcut::Condition;

  // Where a list of terms comes from.
  struct Source {
    const char *path = nullptr;
    std::size_t line = 1;
    std::size_t depth = 0;
    bool excluded = false; // it is within `-@FILE`
    bool isBase = false;
  };

  struct Keyword {
    std::string_view text;
    Kind kind;
  };

  static constexpr Keyword Keywords[] = {
      {"all", Kind::All},          {"none", Kind::None},
      {"system", Kind::System},    {"program", Kind::Program},
      {"class:", Kind::Class},     {"namespace:", Kind::Namespace},
      {"file:", Kind::File},       {"module:", Kind::Module},
      {"tag:", Kind::Tag},         {"exception:", Kind::Exception},
      {"binary:", Kind::Binary},   {"is:", Kind::Is},
      {"returns:", Kind::Returns}, {"takes:", Kind::Takes},
      {"group:", Kind::Group}};

  struct Choice {
    Kind kind;
    std::string_view word;
    std::uint32_t value;
  };

  static constexpr Choice Choices[] = {
      {Kind::Is, "public", DeclaredPublic},
      {Kind::Is, "protected", DeclaredProtected},
      {Kind::Is, "private", DeclaredPrivate},
      {Kind::Is, "virtual", DeclaredVirtual},
      {Kind::Is, "static", DeclaredStatic},
      {Kind::Is, "const", DeclaredConst},
      {Kind::Is, "constructor", DeclaredConstructor},
      {Kind::Is, "destructor", DeclaredDestructor},
      {Kind::Group, "alloc", static_cast<std::uint32_t>(LibraryGroup::Alloc)},
      {Kind::Group, "io", static_cast<std::uint32_t>(LibraryGroup::Io)},
      {Kind::Group, "lock", static_cast<std::uint32_t>(LibraryGroup::Lock)}};

  Message &errorIn(const Source &source) {
    return source.path ? error_.add("%.300s:%zu: ", source.path, source.line) : error_;
  }

  bool fail(const Source &source, std::string_view term, std::size_t at, const char *expected) {
    return Fault{at, expected}.report(term, errorIn(source));
  }

  bool addBytes(std::size_t count) {
    pointcut_.bytesRead_ += count;
    return pointcut_.bytesRead_ <= Pointcut::MaxBytes ||
           error_.fail("the pointcut is longer than %zu MiB; use wildcards",
                       Pointcut::MaxBytes >> 20);
  }

  bool parseList(std::string_view text, Source &source) {
    std::size_t count = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
      const std::size_t start = at = skipWhile(text, at, isSpace);
      Fault fault;
      if (!findSeparator(text, at, source.path ? ",\r\n#" : ",\r\n", fault)) {
        const std::string_view line = slice(text, start, text.find_first_of("\r\n", start));
        fault.at -= start;
        // A terminal's colour code opens a bracket too, and is the better thing to report.
        checkCharacters(slice(line, 0, fault.at), fault);
        return fault.report(line, errorIn(source));
      }
      const std::string_view term = trim(slice(text, start, at));
      if (!term.empty() && ++count > 1 && rules_.oneTerm && !source.path && !source.isBase)
        return fail(source, text, start, "one term; repeat the option for each");
      if (!term.empty() && !parseTerm(term, source))
        return false;
      if (charAt(text, at) == '#')
        at = std::min(text.find_first_of("\r\n", at), text.size());
      source.line += isLineEnd(charAt(text, at)) && !hasAt(text, at, "\r\n") ? 1 : 0;
    }
    return true;
  }

  bool checkLimits(std::string_view term, const Source &source) {
    if (pointcut_.terms_.size() == Pointcut::MaxTerms)
      return errorIn(source).fail("more than %zu terms; use wildcards", Pointcut::MaxTerms);
    if (term.size() <= Pointcut::MaxTermBytes)
      return true;
    addQuoted(errorIn(source), term);
    return error_.fail(" is longer than %zu KiB; use a wildcard", Pointcut::MaxTermBytes >> 10);
  }

  bool parseTerm(std::string_view term, const Source &source) {
    if (!checkLimits(term, source))
      return false;
    if (Fault fault; !checkCharacters(term, fault))
      return fault.report(term, errorIn(source));

    // The marks before a term may be inside its quotes or outside them.
    const std::size_t signAt = term[0] == '"' ? 1 : 0;
    const bool hasSign = charAt(term, signAt) == '-';
    if (hasSign && source.excluded)
      return fail(source, term, signAt, "no exclusion in a rules file that is itself excluded");
    const bool excludes = hasSign || source.excluded;
    if (excludes && pointcut_.empty() && !startFromBase(term, source))
      return false;
    const std::string_view plain = unquoted(term, hasSign);
    if (charAt(plain, 0) == '@')
      return parseFile(term, trim(slice(plain, 1)), source, excludes);
    return addTerm(term, hasSign, excludes, source);
  }

  bool startFromBase(std::string_view term, const Source &source) {
    if (!rules_.base)
      return fail(source, term, 0, "something to exclude from; put a term such as 'all' first");
    Source base{.isBase = true};
    return parseList(rules_.base, base);
  }

  // Valid until the next call.
  std::string_view unquoted(std::string_view text, bool hasSign) {
    plain_.clear();
    unquote(text, plain_);
    return trim(slice({plain_.data(), plain_.size()}, hasSign ? 1 : 0));
  }

  bool addTerm(std::string_view text, bool hasSign, bool excludes, const Source &source) {
    Pointcut::Term term{.firstCondition = static_cast<std::uint32_t>(pointcut_.conditions_.size()),
                        .text = nextText(),
                        .excludes = excludes};
    pointcut_.texts_.append(text);
    pointcut_.texts_.push('\0');
    // Those that end a term are a reference qualifier, as in `get() &&`.
    const std::size_t lastAmpersands = text.find_last_not_of("& ") + 1;
    for (std::size_t at = 0; at <= text.size(); ++at, ++term.conditionCount) {
      const std::size_t start = at;
      Fault fault;
      if (!findSeparator(text, at, "&", fault))
        return fault.report(text, errorIn(source));
      if (at >= lastAmpersands && slice(text, start).find_first_of(") ") != NotFound)
        at = text.size();
      else if (namesType(slice(text, start)))
        at = endOfReference(text, at);
      const std::string_view written = slice(text, start, at);
      const std::string_view plain = unquoted(written, hasSign && start == 0);
      if (!addCondition(plain, /*mayNegate=*/start != 0, fault)) {
        const std::size_t offset =
            static_cast<std::size_t>(plain.data() - plain_.data()) + fault.at;
        return fail(source, text, start + unquote(written, plain_, offset), fault.expected);
      }
    }
    const Kind kind =
        pointcut_.conditions_.failed() ? Kind::None : pointcut_.conditions_.back().kind;
    term.matched =
        source.isBase || (term.conditionCount == 1 && (kind == Kind::All || kind == Kind::None ||
                                                       (kind == Kind::System && excludes)));
    return pointcut_.terms_.push(term) || error_.fail("out of memory for the pointcut");
  }

  std::uint32_t nextText() const { return static_cast<std::uint32_t>(pointcut_.texts_.size()); }

  static Keyword keywordOf(std::string_view text) {
    for (const Keyword &keyword : Keywords) {
      const std::size_t end = keyword.text.size();
      // `file::open` is a name, and `class:::Cart` is a class.
      const bool isScope = charAt(text, end) == ':' && charAt(text, end + 1) != ':';
      if (keyword.text.back() == ':' ? hasAt(text, 0, keyword.text) && !isScope
                                     : text == keyword.text)
        return keyword;
    }
    return {"", hasAt(text, 0, "_Z") ? Kind::Symbol : Kind::Name};
  }

  static bool namesType(std::string_view side) {
    const Kind kind = keywordOf(slice(side, side.find_first_not_of("-! \t"))).kind;
    return kind == Kind::Returns || kind == Kind::Takes;
  }

  // Of the ampersands from `at` on, all belong to the type but for one that another side follows.
  static std::size_t endOfReference(std::string_view text, std::size_t at) {
    const std::size_t next = text.find_first_not_of("&+ ", at);
    return next == NotFound ? text.size() : text.rfind('&', next);
  }

  static bool readChoice(std::string_view text, std::size_t at, Condition &condition,
                         Fault &fault) {
    for (const Choice &choice : Choices)
      if (choice.kind == condition.kind && choice.word == slice(text, at)) {
        condition.choice = choice.value;
        return true;
      }
    return fault.set(at, condition.kind == Kind::Group
                             ? "alloc, io or lock"
                             : "public, protected, private, virtual, static, const, constructor "
                               "or destructor");
  }

  bool addCondition(std::string_view text, bool mayNegate, Fault &fault) {
    const bool negated = mayNegate && charAt(text, 0) == '!';
    const std::size_t start = negated ? skipWhile(text, 1, isSpace) : 0;
    const Keyword keyword = keywordOf(slice(text, start));
    Condition condition{.pattern = nextText(), .kind = keyword.kind, .negated = negated};
    const std::size_t at = skipWhile(text, start + keyword.text.size(), isSpace);
    const Kind kind = keyword.kind;
    if (rules_.compileTime &&
        (kind == Kind::Program || kind == Kind::Binary || kind == Kind::Exception))
      return fault.set(0, "a term that is known at compile time; use this one in WEFT or when "
                          "viewing");
    if (kind == Kind::File || kind == Kind::Module || kind == Kind::Tag || kind == Kind::Binary) {
      if (at == text.size())
        return fault.set(at, "a name or '*'");
      addTextPattern(slice(text, at), kind);
    } else if (kind == Kind::All || kind == Kind::None || kind == Kind::System ||
               kind == Kind::Program) {
      pointcut_.texts_.push('\0');
    } else if (kind == Kind::Is || kind == Kind::Group) {
      if (!readChoice(text, at, condition, fault))
        return false;
      pointcut_.texts_.push('\0');
    } else if (kind == Kind::Returns || kind == Kind::Takes) {
      if (!compileType(text, at, condition.withDerived, pointcut_.texts_, fault))
        return false;
      pointcut_.texts_.push('\0');
    } else if (!addNamePattern(text, at, condition, fault)) {
      return false;
    }
    pointcut_.conditions_.push(condition);
    return true;
  }

  void addTextPattern(std::string_view text, Kind kind) {
    const bool isPath = kind != Kind::Tag;
    while (isPath && (hasAt(text, 0, "./") || hasAt(text, 0, "../")))
      text = slice(text, text.find('/') + 1);
    pointcut_.texts_.append(text);
    if (isPath && (text.empty() || text.back() == '/'))
      pointcut_.texts_.push('*');
    pointcut_.texts_.push('\0');
  }

  bool addNamePattern(std::string_view text, std::size_t at, Condition &condition, Fault &fault) {
    Array<char> &texts = pointcut_.texts_;
    condition.withDerived =
        (condition.kind == Kind::Class || condition.kind == Kind::Exception) && text.back() == '+';
    text.remove_suffix(condition.withDerived ? 1 : 0);
    if (!compileName(text, at, texts, fault))
      return false;
    texts.push('\0');
    if (texts.failed())
      return true;
    const char *pattern = pointcut_.textAt(condition.pattern);
    condition.letterPairs = letterPairsOfPattern(pattern);
    condition.exact = !std::strchr(pattern, AnyText);
    condition.mayBeSymbol = condition.exact && !std::strchr(pattern, ':');
    if (at == text.size())
      return true;
    if (condition.kind != Kind::Name)
      return fault.set(at, "the term's end: only a function's name takes parameters");
    condition.parameters = nextText();
    if (!compileParameters(text, at, texts, fault))
      return false;
    texts.push('\0');
    return true;
  }

  bool parseFile(std::string_view term, std::string_view name, const Source &source,
                 bool excludes) {
    if (name.empty())
      return fail(source, term, term.size(), "the name of a rules file");
    if (source.depth == Pointcut::MaxFileDepth)
      return errorIn(source).fail("rules files nest more than %zu deep; does one include itself?",
                                  Pointcut::MaxFileDepth);
    if (std::ranges::count(pointcut_.files_, '\n') == Pointcut::MaxFiles)
      return errorIn(source).fail("more than %zu rules files; join some", Pointcut::MaxFiles);

    Array<char> path;
    Array<char> text;
    const std::size_t room = Pointcut::MaxBytes - pointcut_.bytesRead_;
    if (!findRulesFile(name, source.path, path) || !readRulesFile(path.data(), room + 1, text)) {
      const char *cause = std::strerror(errno);
      addQuoted(errorIn(source).addText("cannot read the rules file "),
                path.empty() || path.failed() ? name : path.data());
      return error_.fail(": %s; check the path after '@'", cause);
    }
    if (!addBytes(text.size()))
      return false;
    pointcut_.files_.append(std::string_view(path.data()));
    pointcut_.files_.push('\n');
    Source file{.path = path.data(), .depth = source.depth + 1, .excluded = excludes};
    if (!normaliseRulesText(text))
      return errorIn(file).fail("there is a zero byte, as in UTF-16; save the file as UTF-8");
    return parseList({text.data(), text.size()}, file);
  }

  Pointcut &pointcut_;
  const PointcutRules &rules_;
  Message &error_;
  Array<char> plain_;
};

bool Pointcut::parse(std::string_view text, const PointcutRules &rules, Message &error) {
  const std::size_t terms = terms_.size(), conditions = conditions_.size(), texts = texts_.size(),
                    files = files_.size(), bytesRead = bytesRead_;
  if (PointcutParser(*this, rules, error).parse(text))
    return true;
  terms_.resize(terms);
  conditions_.resize(conditions);
  texts_.resize(texts);
  files_.resize(files);
  bytesRead_ = bytesRead;
  return false;
}

} // namespace weft

// Checks a name pattern as the user wrote it, and compiles it.
#include "common/pointcut/Patterns.h"
#include "common/pointcut/Types.h"

namespace weft::syntax {
namespace {

// A `*` that follows no type can only have been meant as a wildcard.
bool checkTypes(std::string_view text, std::size_t start, std::size_t end, Fault &fault) {
  if (end == NotFound)
    return fault.set(start, "a bracket to close this one");
  for (std::size_t at = start; at < end; ++at) {
    const std::size_t next = skipWhile(text, at + 1, isSpace);
    if ((at == start || isOneOf(text[at], "<,")) && charAt(text, next) == '*')
      return fault.set(next, "a type: '*' is literal inside brackets, so leave the brackets out "
                             "to match any types");
    at = next - 1;
  }
  return true;
}

const char *expectedInsteadOf(char character) {
  switch (character) {
  case ':':
    return "'::', or before ':' one of class, namespace, file, module, tag, is, returns, takes, "
           "group, exception and binary";
  case '+':
    return "',' or the term's end: only class:, exception:, returns: and takes: take a final '+'";
  case '/':
    return "a name; write file: before a path";
  case '&':
    return "a name; to join two terms, put '&' outside the quotes";
  case ',':
    return "a name; quotes hold one term, so put ',' outside them";
  case ';':
  case '|':
    return "',' between terms";
  case '?':
  case '^':
  case '[':
  case '\\':
    return "a name; the only wildcard is '*'";
  case '-':
  case '!':
    return "a name; to exclude, put '-' at the very start of a term, or '!' just after '&'";
  case '@':
    return "a name; @FILE must be a whole term";
  default:
    return "a name, '::' or '*'";
  }
}

class NameCompiler {
public:
  NameCompiler(std::string_view text, std::size_t &at, Array<char> &out, Fault &fault)
      : text_(text), at_(at), out_(out), fault_(fault) {}

  bool compile() {
    if (hasAt(text_, at_, "::"))
      at_ += 2;
    for (skipIgnored(); at_ < text_.size() && text_[at_] != '('; skipIgnored())
      if (!compilePiece())
        return false;
    return last_ != Piece::Scope || fault_.set(at_, "a name or '*'");
  }

private:
  enum class Piece { Scope, Word, Star, Other };

  void skipIgnored() {
    for (std::size_t before = NotFound; before != at_;) {
      before = at_;
      at_ = skipUnwritten(text_, skipWhile(text_, at_, isSpace));
    }
  }

  bool copy(std::size_t end, Piece piece) {
    out_.append(slice(text_, at_, end));
    at_ = end;
    last_ = piece;
    return true;
  }

  bool compilePiece() {
    const char character = text_[at_];
    if (isWordCharacter(character))
      return compileWord();
    if (character == '*')
      return compileStar();
    if (character == '<')
      return compileArguments();
    if (hasAt(text_, at_, "::"))
      return last_ == Piece::Scope ? fault_.set(at_, "a name or '*'") : copy(at_ + 2, Piece::Scope);
    if (hasAt(text_, at_, "[]") && inOperatorName_)
      return copy(at_ + 2, Piece::Other);
    if (character == '{' || character == '}')
      inBraces_ = character == '{';
    if (isOneOf(character, "~.{}") || (character == '#' && inBraces_) ||
        (character == '&' && inOperatorName_))
      return copy(at_ + 1, Piece::Other);
    return fault_.set(at_, expectedInsteadOf(character));
  }

  bool compileWord() {
    if (last_ != Piece::Scope && isSpace(charAt(text_, at_ - 1))) {
      if (!inOperatorName_)
        return fault_.set(at_, "',' between terms; a name has no return type");
      out_.push(' ');
    }
    const std::size_t wordEnd = skipWhile(text_, at_, isWordCharacter);
    const std::size_t operatorEnd = skipOperator(text_, at_);
    // As in `operator unsigned int` and `operator new[]`.
    inOperatorName_ |= operatorEnd == wordEnd || hasAt(text_, at_, "operator\"");
    return copy(std::max(wordEnd, operatorEnd), Piece::Word);
  }

  bool compileStar() {
    if (last_ != Piece::Star)
      out_.push(AnyText);
    ++at_;
    last_ = Piece::Star;
    return true;
  }

  bool compileArguments() {
    if (last_ == Piece::Scope)
      return fault_.set(at_, "a name or '*'");
    const std::size_t end = skipBrackets(text_, at_);
    if (!checkTypes(text_, at_, end, fault_))
      return false;
    out_.push(ArgumentsStart);
    appendTypes(slice(text_, at_, end), out_);
    out_.push(ArgumentsEnd);
    at_ = end;
    last_ = Piece::Other;
    return true;
  }

  std::string_view text_;
  std::size_t &at_;
  Array<char> &out_;
  Fault &fault_;
  Piece last_ = Piece::Scope;
  bool inOperatorName_ = false;
  bool inBraces_ = false;
};

} // namespace

bool compileName(std::string_view text, std::size_t &at, Array<char> &out, Fault &fault) {
  return NameCompiler(text, at, out, fault).compile();
}

bool compileType(std::string_view text, std::size_t at, bool &withDerived, Array<char> &out,
                 Fault &fault) {
  if (!isWordCharacter(charAt(text, at)) && !hasAt(text, at, "::"))
    return fault.set(at, "a type, such as int or const Item &; it has no wildcards");
  std::size_t plus = at;
  if (!findSeparator(text, plus, "+,", fault))
    return false;
  const std::string_view rest = slice(text, plus + 1);
  if (charAt(text, plus) == ',' || rest.find_first_not_of(" *&") != NotFound)
    return fault.set(plus, "one type; join a second with '&', as in takes:int&takes:char");
  withDerived = plus < text.size();
  Array<char> type;
  type.append(slice(text, at, plus));
  type.append(rest);
  // A name is resolved when what follows it is reached.
  type.push(' ');
  appendTypes({type.data(), type.size()}, out);
  return !type.failed() || fault.set(at, "a shorter type, since memory ran out");
}

bool compileParameters(std::string_view text, std::size_t at, Array<char> &out, Fault &fault) {
  const std::size_t end = skipBrackets(text, at);
  if (!checkTypes(text, at, end, fault))
    return false;
  appendTypes(slice(text, at, end), out);
  for (at = end; (at = skipWhile(text, at, isSpace)) < text.size();) {
    const std::size_t next = std::max(at + 1, skipWhile(text, at, isWordCharacter));
    const std::string_view word = slice(text, at, next);
    if (word == "const" || word == "volatile" || word == "&")
      out.append(word);
    else if (word != "noexcept")
      return fault.set(at, "const, volatile, '&', '&&' or the term's end after the parameters");
    at = next;
  }
  return true;
}

} // namespace weft::syntax

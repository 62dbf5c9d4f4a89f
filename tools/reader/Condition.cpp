#include "tools/reader/Condition.h"

#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace weft {
namespace {

using Kind = Leaf::Kind;

// How a value stands to a literal.
enum Ordering : std::uint8_t {
  Unknown = 0,
  Less = 1,
  Equal = 2,
  Greater = 4,
  Different = 8, // with no order
  Contains = 16,
};

struct Operator {
  std::string_view text;
  int accepts;
};

constexpr std::array<Operator, 8> Operators = {{{"==", Equal},
                                                {"!=", Less | Greater | Different},
                                                {"<=", Less | Equal},
                                                {">=", Greater | Equal},
                                                {"=", Equal},
                                                {"<", Less},
                                                {">", Greater},
                                                {"~", Contains}}};

constexpr auto None = std::string_view::npos;

bool skip(std::string_view &text, std::string_view prefix) {
  const bool isThere = text.starts_with(prefix);
  text.remove_prefix(isThere ? prefix.size() : 0);
  return isThere;
}

void skipSpaces(std::string_view &text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
}

std::string_view takeBefore(std::string_view &text, std::string_view stops) {
  const std::string_view taken(text.data(), std::min(text.find_first_of(stops), text.size()));
  text.remove_prefix(taken.size());
  return taken;
}

unsigned digitValue(char digit) {
  return digit >= '0' && digit <= '9'                 ? digit - '0'
         : (digit | 32) >= 'a' && (digit | 32) <= 'f' ? (digit | 32) - 'a' + 10
                                                      : 16;
}

// Takes what follows a backslash, as replay writes it.
char takeEscape(std::string_view &text) {
  const char letter = text.front();
  text.remove_prefix(1);
  if (letter == 'x' && text.size() >= 2 && digitValue(text[0]) < 16 && digitValue(text[1]) < 16) {
    const auto byte = static_cast<char>(digitValue(text[0]) * 16 + digitValue(text[1]));
    text.remove_prefix(2);
    return byte;
  }
  return letter == 'n' ? '\n' : letter == 't' ? '\t' : letter == 'r' ? '\r' : letter;
}

template <class T> Ordering order(T value, T literal) {
  return value < literal ? Less : value > literal ? Greater : value == literal ? Equal : Different;
}

bool readInteger(std::string_view text, bool &isNegative, UInt128 &magnitude) {
  isNegative = skip(text, "-");
  const unsigned base = skip(text, "0x") || skip(text, "0X") ? 16 : 10;
  magnitude = 0;
  for (const char digit : text) {
    if (digitValue(digit) >= base || magnitude > (~UInt128{0} - digitValue(digit)) / base)
      return false;
    magnitude = magnitude * base + digitValue(digit);
  }
  isNegative &= magnitude != 0;
  return !text.empty();
}

// The literal has a zero after it.
Ordering compareReal(long double value, unsigned precision, std::string_view literal) {
  char *end = nullptr;
  // Rounded as the program's own literal was.
  const long double number = precision <= 24   ? std::strtof(literal.data(), &end)
                             : precision == 53 ? std::strtod(literal.data(), &end)
                                               : std::strtold(literal.data(), &end);
  if (literal.empty() || end != literal.data() + literal.size())
    return Different;
  return std::isnan(value) && std::isnan(number) ? Equal : order(value, number);
}

Ordering compareInteger(const Leaf &value, std::string_view literal) {
  bool isNegative = false;
  UInt128 magnitude = 0;
  if (!readInteger(literal, isNegative, magnitude))
    return compareReal(static_cast<long double>(value.magnitude) * (value.isNegative ? -1 : 1), 64,
                       literal);
  if (isNegative != value.isNegative)
    return isNegative ? Greater : Less;
  return isNegative ? order(magnitude, value.magnitude) : order(value.magnitude, magnitude);
}

int compareText(const Leaf &value, std::string_view literal) {
  const int contains = value.text.find(literal) != None ? Contains : Unknown;
  if (value.isCut && literal.size() > value.text.size() && literal.starts_with(value.text))
    return Unknown;
  if (value.isCut && literal == value.text)
    return Greater | contains;
  return order(value.text, literal) | contains;
}

// A bare number counts ticks. Dates sort as their texts do, and seconds do not.
int compareTime(const Leaf &value, std::string_view literal) {
  const int contains = value.text.find(literal) != None ? Contains : Unknown;
  if (value.text.ends_with('s') && literal.ends_with('s'))
    return contains | compareReal(std::strtold(value.text.data(), nullptr), 64,
                                  literal.substr(0, literal.size() - 1));
  if (!value.text.ends_with('s') && literal.find('-', 1) != None)
    return compareText(value, literal);
  return contains | compareInteger(value, literal);
}

bool namesEnumerator(std::string_view literal, std::string_view name) {
  const std::size_t scope = literal.rfind("::");
  literal.remove_prefix(scope == None ? 0 : scope + 2);
  return !name.empty() && literal == name;
}

int compare(const Leaf &value, std::string_view literal) {
  const bool isNothing =
      literal == "null" || literal == "nullptr" || literal == "NULL" || literal == "nullopt";
  switch (value.kind) {
  case Kind::Bool:
    return compareInteger(value, literal == "true" ? "1" : literal == "false" ? "0" : literal);
  case Kind::Enum:
    return namesEnumerator(literal, value.text) ? Equal : compareInteger(value, literal);
  case Kind::Character:
    // One digit could be either, and replay shows the character.
    return literal.size() > 1 && digitValue(literal[0]) < 10 ? compareInteger(value, literal)
                                                             : compareText(value, literal);
  case Kind::Null:
    return isNothing ? Equal : compareInteger(value, literal);
  case Kind::Integer:
  case Kind::Address:
  case Kind::Unreadable:
    return compareInteger(value, literal);
  case Kind::Float:
    return compareReal(value.real, value.precision, literal);
  case Kind::Text:
  case Kind::Formatted:
    return compareText(value, literal);
  case Kind::Time:
    return compareTime(value, literal);
  case Kind::Empty:
    return isNothing ? Equal : Different;
  case Kind::Omitted:
    break;
  }
  return Unknown;
}

// `[*]` stands for any index.
bool pathMatches(std::string_view pattern, std::string_view path) {
  while (!pattern.empty() && !path.empty() && pattern.front() == path.front()) {
    if (skip(pattern, "[*")) {
      takeBefore(path, "]");
      continue;
    }
    pattern.remove_prefix(1);
    path.remove_prefix(1);
  }
  return pattern.empty() && path.empty();
}

} // namespace

// Keeps the path of the value in hand, and tries each comparison on it.
class ConditionVisitor final : public ValueVisitor {
public:
  explicit ConditionVisitor(ValueCondition &condition)
      : condition_(condition), path_(condition.path_) {}

  // If set, it stands for the name of a slot.
  std::string_view slotName;

  void name(std::string_view name) override {
    path_.resize(levels_[depth_].pathSize);
    if (depth_ > 0)
      path_.push('.');
    path_.append(depth_ == 0 && !slotName.empty() ? slotName : name);
  }

  void leaf(const Leaf &value) override {
    nameElement();
    for (ValueCondition::Comparison &comparison : condition_.comparisons_) {
      if (!pathMatches(comparison.path, {path_.data(), path_.size()}))
        continue;
      const std::string_view literal(&condition_.literals_[comparison.literal],
                                     comparison.literalSize);
      comparison.wasSeen = true;
      comparison.isTrue |= (compare(value, literal) & comparison.accepts) != 0;
    }
  }

  void open(Group group) override {
    nameElement();
    levels_[++depth_] = {path_.size(), group == Group::List};
  }

  void close(Group /*group*/, bool /*isCut*/, std::uint64_t /*partsCut*/) override { --depth_; }

private:
  struct Level {
    std::size_t pathSize = 0;
    bool isList = false;
    unsigned elements = 0;
  };

  void nameElement() {
    Level &level = levels_[depth_];
    if (!level.isList)
      return;
    std::array<char, 16> index;
    std::snprintf(index.data(), index.size(), "[%u]", level.elements++);
    path_.resize(level.pathSize);
    path_.append(std::string_view(index.data()));
  }

  ValueCondition &condition_;
  Array<char> &path_;
  std::array<Level, MaxValueNesting + 1> levels_;
  std::size_t depth_ = 0;
};

bool ValueCondition::parse(std::string_view text, Message &error) {
  do {
    if (!parseComparison(text, error))
      return false;
    skipSpaces(text);
  } while (skip(text, "&&"));
  if (!text.empty())
    return error.add("expected && before '").addText(text).fail("'; quote a text that has spaces");
  return !(comparisons_.failed() || literals_.failed()) || error.fail("out of memory");
}

bool ValueCondition::parseComparison(std::string_view &text, Message &error) {
  skipSpaces(text);
  Comparison comparison{takeBefore(text, "=!<>~ \t")};
  skipSpaces(text);
  const auto *sign = std::ranges::find_if(
      Operators, [&](const Operator &candidate) { return text.starts_with(candidate.text); });
  if (comparison.path.empty() || sign == Operators.end())
    return error.fail("expected a name, one of == != < <= > >= ~ and a value, as in id==7321");
  comparison.accepts = static_cast<std::uint8_t>(sign->accepts);
  text.remove_prefix(sign->text.size());
  skipSpaces(text);

  comparison.literal = static_cast<std::uint32_t>(literals_.size());
  if (const char quote = skip(text, "\"") ? '"' : skip(text, "'") ? '\'' : '\0') {
    while (!skip(text, {&quote, 1})) {
      if (text.size() < 2)
        return error.add("the value for ").addText(comparison.path).fail(" has no closing quote");
      const char character = text.front();
      text.remove_prefix(1);
      literals_.push(character == '\\' ? takeEscape(text) : character);
    }
  } else {
    const std::string_view word = takeBefore(text, " \t&|=");
    if (word.empty())
      return error.add("expected a value after ")
          .addText(comparison.path)
          .addText(sign->text)
          .fail("; write \"\" for an empty text");
    literals_.append(word);
  }
  comparison.literalSize = static_cast<std::uint32_t>(literals_.size()) - comparison.literal;
  literals_.push('\0');
  comparisons_.push(comparison);
  return true;
}

bool ValueCondition::mentions(std::string_view name) const {
  return std::ranges::any_of(comparisons_, [&](const Comparison &comparison) {
    std::string_view path = comparison.path;
    return takeBefore(path, ".[") == name;
  });
}

bool ValueCondition::needsResult() const { return mentions("result") || mentions("return"); }

bool ValueCondition::holds(const ValuePlan &plan, Payload entry, Payload result) {
  for (Comparison &comparison : comparisons_)
    comparison.isTrue = false;
  ConditionVisitor visitor(*this);
  if (!entry.empty())
    decodeValues(plan, Moment::Entry, entry, visitor);
  // A parameter can be called `result`, but not `return`.
  for (const std::string_view name : {"result", "return"})
    if (!result.empty() && mentions(name) &&
        std::ranges::count(plan.slots(Moment::Entry), name, &ValueSlot::name) == 0) {
      visitor.slotName = name;
      decodeValues(plan, Moment::Return, result, visitor);
    }
  return std::ranges::all_of(comparisons_, &Comparison::isTrue);
}

std::string_view ValueCondition::pathNeverSeen() const {
  const auto *unseen = std::ranges::find(comparisons_, false, &Comparison::wasSeen);
  return unseen == comparisons_.end() ? std::string_view() : unseen->path;
}

} // namespace weft

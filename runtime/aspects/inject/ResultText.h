// Reads the text of `return=`: one value, or values in braces.
#pragma once

#include "runtime/advice/CallValues.h"

#include <optional>

namespace weft {

class ResultText {
public:
  // It must be called before the program can change the locale. The result is never freed. Null, with
  // the reason, if the brackets or quotes are wrong.
  static const ResultText *parse(std::string_view quoted, weft_error *error);

  // Writes a value of a type that has no parts, over zeros. False if the text is not one.
  bool writeScalar(const ValueType &type, char *place) const;

  const char *text() const { return value_; }
  bool isEmptyOptional() const;
  bool isNull() const;
  bool isErrorName() const;

  // `{a=1, 2}` has two items, of which the first has a name. `unexpected(1)` is `{error=1}`.
  bool hasBraces = false;
  const ResultText *firstItem = nullptr;
  const ResultText *nextItem = nullptr;
  std::string_view name;

  ResultText(const char *value, bool isQuoted);

private:
  static ResultText *parseNested(std::string_view quoted, unsigned depth, weft_error *error);
  bool parseItems(std::string_view items, unsigned depth, weft_error *error);
  bool writeFloat(const ValueType &type, char *place) const;
  bool writeEnum(ValueType type, char *place) const;
  bool writePointer(const ValueType &type, char *place) const;

  const char *value_;
  std::string_view text_; // the same
  bool isQuoted_;
  std::optional<Integer> integer_;
  bool isReal_ = false;
  float asFloat_ = 0;
  double asDouble_ = 0;
  long double asLongDouble_ = 0;
};

// For a name such as ENOSPC. Zero if there is none.
int errorNumberNamed(std::string_view name);

} // namespace weft

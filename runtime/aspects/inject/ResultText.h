// Reads `return=` as a value of a function's own result type.
#pragma once

#include "runtime/advice/CallValues.h"
#include "runtime/capture/Description.h"

#include <optional>

namespace weft {

// The first bytes of an object whose other bytes are zero.
struct alignas(16) ResultBytes {
  char bytes[16];
};

class ResultText {
public:
  // It must be made before the program can change the locale.
  explicit ResultText(const weft_option &option);

  // False, with the reason, if the text is not a value of that type.
  bool encode(const Value &result, ResultBytes &out, weft_error *error) const;

private:
  bool fits(const ValueType &type, ResultBytes &out) const;
  bool fitsFloat(const ValueType &type, ResultBytes &out) const;
  bool fitsEnum(ValueType type, ResultBytes &out) const;
  bool fitsPointer(const ValueType &type, ResultBytes &out) const;
  bool isNull() const;

  const char *value_;
  std::string_view text_; // the same
  bool isQuoted_;
  std::optional<Integer> integer_;
  bool isReal_ = false;
  float asFloat_ = 0;
  double asDouble_ = 0;
  long double asLongDouble_ = 0;
};

} // namespace weft

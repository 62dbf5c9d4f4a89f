// The C API's help with an aspect's options.
#include "common/support/Array.h"
#include "runtime/support/Allocator.h"
#include "runtime/support/PublicError.h"

#include <span>

namespace weft {
namespace {

struct Unit {
  std::string_view name;
  std::uint64_t size;
};

constexpr Unit CountUnits[] = {{"", 1}};
constexpr Unit TimeUnits[] = {{"ns", 1},         {"us", 1000},         {"µs", 1000},
                              {"ms", 1'000'000}, {"s", 1'000'000'000}, {"min", 60'000'000'000}};
constexpr Unit SizeUnits[] = {{"", 1},          {"b", 1},        {"k", 1 << 10},  {"kb", 1 << 10},
                              {"kib", 1 << 10}, {"m", 1 << 20},  {"mb", 1 << 20}, {"mib", 1 << 20},
                              {"g", 1 << 30},   {"gb", 1 << 30}, {"gib", 1 << 30}};

std::span<const weft_option> optionsOf(const weft_aspect *aspect) {
  return {aspect->options, aspect->option_count};
}

// Not strtod, whose decimal point depends on the program's locale.
bool parseQuantity(const char *text, std::span<const Unit> units, std::uint64_t &result) {
  double number = 0;
  double scale = 0; // of the last digit after the point
  bool hasDigits = false;
  for (; (*text >= '0' && *text <= '9') || (*text == '.' && scale == 0); ++text) {
    if (*text == '.') {
      scale = 1;
      continue;
    }
    number = number * 10 + (*text - '0');
    scale *= 10;
    hasDigits = true;
  }
  text += std::strspn(text, " ");
  for (const Unit &unit : units) {
    if (!hasDigits || strcasecmp(text, unit.name.data()) != 0)
      continue;
    const double value = number * static_cast<double>(unit.size) / std::max(scale, 1.0);
    // Whole numbers are exact in a double up to here.
    if (value >= 0x1p53 || (unit.size == 1 && scale != 0))
      return false;
    result = static_cast<std::uint64_t>(value);
    return true;
  }
  return false;
}

bool readQuantity(const weft_option *option, std::span<const Unit> units, const char *expected,
                  std::uint64_t *result, weft_error *error) {
  return !option || parseQuantity(option->value, units, *result) ||
         weft_fail(error, "%s=%s: expected %s", option->key, option->value, expected);
}

} // namespace
} // namespace weft

using namespace weft;

bool weft_aspect_allow(const weft_aspect *aspect, const char *const *keys, weft_error *error) {
  for (const weft_option &option : optionsOf(aspect)) {
    const char *const *key = keys;
    while (*key && std::strcmp(*key, option.key) != 0)
      ++key;
    if (*key)
      continue;
    Message message;
    message.add("there is no option '%s='; %s", option.key, *keys ? "use " : "it takes none");
    for (key = keys; *key; ++key)
      message.add("%s%s=", key == keys ? "" : key[1] ? ", " : " or ", *key);
    return failWith(error, message);
  }
  return true;
}

const weft_option *weft_aspect_option(const weft_aspect *aspect, const char *key) {
  const weft_option *last = nullptr;
  for (const weft_option &option : optionsOf(aspect))
    if (std::strcmp(option.key, key) == 0)
      last = &option;
  return last;
}

const char *weft_aspect_pointcut(const weft_aspect *aspect, const char *key) {
  Array<char> terms;
  for (const weft_option &option : optionsOf(aspect))
    if (std::strcmp(option.key, key) == 0) {
      terms.append(std::string_view(option.quoted));
      terms.push(',');
    }
  return terms.empty() ? nullptr : keepText({terms.data(), terms.size() - 1});
}

bool weft_option_count(const weft_option *option, uint64_t *count, weft_error *error) {
  return readQuantity(option, CountUnits, "a whole number, such as 3", count, error);
}

bool weft_option_duration(const weft_option *option, uint64_t *nanoseconds, weft_error *error) {
  if (option && std::strcmp(option->value, "0") == 0) {
    *nanoseconds = 0;
    return true;
  }
  return readQuantity(option, TimeUnits, "a time with its unit, such as 500ns, 1us, 2ms or 1.5s",
                      nanoseconds, error);
}

bool weft_option_size(const weft_option *option, uint64_t *bytes, weft_error *error) {
  return readQuantity(option, SizeUnits, "a size, such as 512K or 8M", bytes, error);
}

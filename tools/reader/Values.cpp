// Recorded arguments and results as text.
#include "common/values/Render.h"

#include <weft/reader.hpp>

#include <unordered_map>

namespace weft::reader {

struct Values::State {
  weft::ValueStyle style;
  std::unordered_map<const char *, ValuePlan> plans;
  Array<char> text;

  std::string_view render(const char *signature, Moment moment, std::string_view data) {
    if (data.empty())
      return {};
    const auto [entry, isNew] = plans.try_emplace(signature);
    if (isNew)
      entry->second.compile(signature);
    text.clear();
    renderValues(entry->second, moment,
                 {reinterpret_cast<const std::uint8_t *>(data.data()), data.size()}, style, text);
    if (text.failed())
      throw std::bad_alloc();
    return {text.data(), text.size()};
  }
};

static_assert(static_cast<int>(Values::Text) == static_cast<int>(ValueStyle::Text) &&
              static_cast<int>(Values::Json) == static_cast<int>(ValueStyle::Json));

Values::Values(Style style) : state_(new State{static_cast<ValueStyle>(style)}) {}

Values::~Values() = default;

std::string_view Values::arguments(const char *signature, std::string_view entryData) {
  return state_->render(signature, Moment::Entry, entryData);
}

std::string_view Values::result(const char *signature, std::string_view exitData) {
  return state_->render(signature, Moment::Return, exitData);
}

} // namespace weft::reader

// Functions' names as they are shown.
#pragma once

#include <weft/reader.hpp>

namespace weft::dump {

// Replaces each long list of template arguments with <...>.
std::string shortenTemplates(std::string_view name);
// Removes every list, as a pointcut may.
std::string withoutTemplates(std::string_view name);

// The last part of a path.
inline std::string_view baseName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// One text for each function, made when it is first needed.
class NameCache {
public:
  using Maker = std::function<std::string(const reader::Function &)>;

  NameCache(const reader::Trace &trace, Maker make)
      : texts_(trace.functions().size()), make_(std::move(make)) {}

  const std::string &operator[](const reader::Function &function) {
    std::string &text = texts_[function.index];
    if (text.empty())
      text = make_(function);
    return text;
  }

private:
  std::vector<std::string> texts_;
  Maker make_;
};

// Names that are safe on a terminal, and short unless `full`.
NameCache terminalNames(const reader::Trace &trace, bool full);

// Names that tell the trace's functions apart: an overload gets its parameters, a local function its
// file, and one of a destructor's several bodies its job. They are not escaped.
NameCache distinctNames(const reader::Trace &trace);

// distinctNames, made safe on a terminal, and short unless `full`.
NameCache distinctTerminalNames(const reader::Trace &trace, bool full);

} // namespace weft::dump

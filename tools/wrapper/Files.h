// Whole files, read in one go.
#pragma once

#include <fstream>
#include <optional>
#include <sstream>
#include <string>

namespace weft::wrapper {

inline std::optional<std::string> readFile(const std::string &path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file)
    return std::nullopt;
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

} // namespace weft::wrapper

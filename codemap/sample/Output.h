// Where the profile goes: stderr, or a file that every process of the run adds to.
#pragma once

#include <weft/weft.h>

#include <string>

namespace weft::sample {

class Output {
public:
  // Empties the file, unless another live process has chosen it too.
  bool choose(const char *path, weft_error *error);
  void write(const std::string &text) const;

private:
  std::string path_; // absolute, or empty for stderr
  void *lockHolder_ = nullptr;
};

// One line on stderr.
void warn(const std::string &text);

} // namespace weft::sample

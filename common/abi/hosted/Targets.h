// The targets that have no runtime. Code for them is compiled and linked as if Weft were absent.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace weft {

// By the triple's text, since the wrappers do not link LLVM.
inline bool isUnservedTarget(std::string_view triple) {
  const auto startsWith = [&](std::string_view cpu) { return triple.starts_with(cpu); };
  const auto has = [&](std::string_view part) { return triple.find(part) != triple.npos; };
  return std::ranges::any_of(std::initializer_list<std::string_view>{"bpf", "wasm", "nvptx",
                                                                     "amdgcn", "r600", "spir",
                                                                     "dxil"},
                             startsWith) ||
         // 32-bit pointers on a 64-bit CPU.
         triple.ends_with("x32") || triple.ends_with("ilp32") ||
         std::ranges::any_of(std::initializer_list<std::string_view>{"-windows", "-win32", "-mingw",
                                                                     "-cygwin", "-uefi", "-apple",
                                                                     "-darwin", "-macos", "-aix",
                                                                     "-zos", "-macho", "-coff"},
                             has);
}

} // namespace weft

// The compile-time options. Each is --weft-KEY=VALUE on the wrappers, -fplugin-arg-weft-KEY=VALUE on
// Clang and WEFT_KEY in the environment. A flag replaces the variable of the same key.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace weft {

enum class CompileKey {
  Scope,
  Light,
  Calls,
  Module,
  Gate,
  Weave,
  Optimize,
  SkipPass,
  InlineCallers,
  InlineCallees,
  List,
  Explain,
  Bisect,
};

struct CompileOption {
  CompileKey id;
  std::string_view key;
  const char *variable;
  // Repeating such an option adds to it, and its value may name rules files as @FILE.
  bool takesTerms;
  // What the flag means without a value. Null if it needs one.
  const char *bareValue;
  const char *help;
};

inline constexpr std::array<CompileOption, 13> CompileOptions = {{
    {CompileKey::Scope, "scope", "WEFT_SCOPE", true, nullptr,
     "the functions to weave (default: all,-system)"},
    {CompileKey::Light, "light", "WEFT_LIGHT", true, "all",
     "those in scope to weave after optimisation (default: none)"},
    {CompileKey::Calls, "calls", "WEFT_CALLS", true, nullptr,
     "functions that are not woven whose calls become join points"},
    {CompileKey::Module, "module", "WEFT_MODULE", false, nullptr,
     "this code's name for module: terms (default: the source file's name)"},
    {CompileKey::Gate, "gate", "WEFT_GATE", false, nullptr,
     "patch (the default), or branch never to rewrite code at run time"},
    {CompileKey::Weave, "weave", "WEFT_WEAVE", false, nullptr,
     "off to weave nothing, whatever scope and calls say"},
    {CompileKey::Optimize, "optimize", "WEFT_OPTIMIZE", true, nullptr,
     "the functions to optimise (default: all)"},
    {CompileKey::SkipPass, "skip-pass", "WEFT_SKIP_PASS", true, nullptr,
     "PASS:POINTCUT, a pass not to run on some functions"},
    {CompileKey::InlineCallers, "inline-callers", "WEFT_INLINE_CALLERS", true, nullptr,
     "the functions that others may be inlined into (default: all)"},
    {CompileKey::InlineCallees, "inline-callees", "WEFT_INLINE_CALLEES", true, nullptr,
     "the functions that may be inlined (default: all)"},
    {CompileKey::List, "list", "WEFT_LIST", false, nullptr,
     "the folder in which to list the functions compiled"},
    {CompileKey::Explain, "explain", "WEFT_EXPLAIN", true, "all",
     "the functions whose optimisation to explain"},
    {CompileKey::Bisect, "bisect", "WEFT_BISECT", false, nullptr,
     "the folder of a running search; weft bisect sets it"},
}};

constexpr const CompileOption &compileOption(CompileKey id) {
  return CompileOptions[static_cast<std::size_t>(id)];
}

// Null if there is no such option.
constexpr const CompileOption *findCompileOption(std::string_view key) {
  for (const CompileOption &option : CompileOptions)
    if (option.key == key)
      return &option;
  return nullptr;
}

} // namespace weft

// Weft's own messages, printed as Clang's are.
#pragma once

#include <clang/Basic/Diagnostic.h>

namespace weft {

inline void report(clang::DiagnosticsEngine &diagnostics, clang::DiagnosticsEngine::Level level,
                   const llvm::Twine &text, clang::SourceLocation place = {}) {
  if (level == clang::DiagnosticsEngine::Warning && diagnostics.getIgnoreAllWarnings())
    return;
  diagnostics.Report(place, diagnostics.getCustomDiagID(level, "weft: %0")) << text.str();
}

} // namespace weft

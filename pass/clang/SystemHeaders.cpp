#include "pass/clang/SystemHeaders.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Preprocessor.h>

namespace weft {

using namespace clang;

// CMake lists the headers to precompile in a file that `-include` names, and marks that file with
// `#pragma system_header`. Clang passes the mark on to all that the file includes. So below such a
// file, a header counts by the folder in which it was found, or by a pragma of its own.
bool isInSystemHeader(CompilerInstance &compiler, SourceLocation location) {
  const SourceManager &sources = compiler.getSourceManager();
  location = sources.getExpansionLoc(location);
  if (location.isInvalid() || !sources.isInSystemHeader(location))
    return location.isInvalid();

  HeaderSearch &search = compiler.getPreprocessor().getHeaderSearchInfo();
  const FileID innermost = sources.getFileID(location);
  for (FileID file = innermost;;) {
    const OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
    const SourceLocation include = sources.getIncludeLoc(file);
    if (!entry || include.isInvalid())
      return true;
    const FileID includer = sources.getFileID(include);
    if (const bool isFromCommandLine = !sources.getFileEntryRefForID(includer); isFromCommandLine)
      return file == innermost;
    if (SrcMgr::isSystem(search.getFileDirFlavor(*entry)))
      return true;
    file = includer;
  }
}

} // namespace weft

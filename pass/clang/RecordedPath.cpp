#include "pass/clang/RecordedPath.h"

#include <clang/Basic/FileManager.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/Support/Path.h>

#include <filesystem>

namespace weft {
namespace {

namespace fs = std::filesystem;

// False if no -f*-prefix-map applies. The last one given wins.
bool applyPrefixMaps(const clang::CompilerInstance &compiler, fs::path &path) {
  llvm::SmallString<256> mapped(path.native());
  for (const auto &[from, to] : llvm::reverse(compiler.getCodeGenOpts().DebugPrefixMap))
    if (llvm::sys::path::replace_path_prefix(mapped, from, to))
      break;
  if (mapped == path.native())
    compiler.getLangOpts().remapPathPrefix(mapped);
  const bool isMapped = mapped != path.native();
  path = fs::path(mapped.c_str()).lexically_normal();
  return isMapped;
}

bool shareTopFolder(const fs::path &first, const fs::path &second) {
  const fs::path left = first.relative_path(), right = second.relative_path();
  return !left.empty() && !right.empty() && *left.begin() == *right.begin();
}

} // namespace

std::string recordedPath(clang::CompilerInstance &compiler, llvm::StringRef spelled,
                         bool isSystem) {
  const clang::CodeGenOptions &codeGen = compiler.getCodeGenOpts();
  llvm::SmallString<256> current(".");
  compiler.getFileManager().makeAbsolutePath(current);
  const fs::path given = spelled.str(), working = fs::path(current.c_str()).lexically_normal();
  const bool hasDebugInfo = codeGen.getDebugInfo() > llvm::codegenoptions::LocTrackingOnly;
  const fs::path base = hasDebugInfo && !codeGen.DebugCompilationDir.empty()
                            ? fs::path(codeGen.DebugCompilationDir)
                            : working;

  fs::path path = (base / given).lexically_normal();
  if (applyPrefixMaps(compiler, path) || hasDebugInfo)
    return path;
  // A tree that moves takes its own files along, but not the system's.
  const bool moves = given.is_relative() || path.native().starts_with(working.native()) ||
                     (!isSystem && shareTopFolder(path, working));
  return moves ? path.lexically_relative(working) : path;
}

} // namespace weft

// Finds the facts that pointcuts match in a function's declaration.
#pragma once

#include "pass/Compilation.h"
#include "pass/clang/Names.h"

#include <unordered_map>

namespace clang {
class CompilerInstance;
} // namespace clang

namespace weft {

class DeclDescriber {
public:
  DeclDescriber(clang::CompilerInstance &compiler, const Options &options);

  // Fills in everything but the symbol, the module and the signature.
  SourceTraits describe(const clang::FunctionDecl &decl, FunctionInfo &info);
  // For use before the function has a symbol.
  bool selects(const Pointcut &pointcut, const clang::FunctionDecl &decl);
  // What a site records in place of a `file` that describe() gave.
  const std::string &recordedFile(const std::string &file) { return recordedFiles_[file]; }

  Names names;

private:
  // The annotations on a declaration and on all that encloses it.
  struct Marks {
    std::string tags;
    bool skip = false;
  };

  std::string typesOf(const clang::FunctionDecl &decl);
  void locate(const clang::FunctionDecl &decl, FunctionInfo &info);
  const std::string &absolutePath(const char *spelled, bool isSystem);
  const std::string &classesOf(const clang::CXXRecordDecl &record);
  static void addMarks(const clang::Decl &decl, Marks &marks);
  const Marks &marksOf(const clang::DeclContext *context);

  clang::CompilerInstance &compiler_;
  const Options &options_;
  std::unordered_map<const char *, std::string> paths_;
  std::unordered_map<std::string, std::string> recordedFiles_;
  std::unordered_map<const clang::CXXRecordDecl *, std::string> classes_;
  std::unordered_map<const clang::DeclContext *, Marks> marks_;
};

} // namespace weft

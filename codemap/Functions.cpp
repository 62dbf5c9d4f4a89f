// Names functions, and tells generated code from what the user wrote.
#include "codemap/Functions.h"

#include "common/abi/symbols/SymbolFacts.h"

#include <array>
#include <cctype>

namespace weft::codemap {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view WeftPrefix = "__weft_";

// Thunks, wrappers and initialisers of thread-local variables, and helpers of Clang and GCC.
constexpr std::array CompilerPrefixes = {"_ZTh"sv,
                                         "_ZTv"sv,
                                         "_ZTc"sv,
                                         "_ZTW"sv,
                                         "_ZTH"sv,
                                         "_GLOBAL__sub_"sv,
                                         "__cxx_global_"sv,
                                         "__clang_call_terminate"sv,
                                         "OUTLINED_FUNCTION_"sv};

constexpr std::array PartSuffixes = {"cold"sv, "__part"sv,    "eh"sv,          "part"sv,
                                     "isra"sv, "constprop"sv, "specialized"sv, "localalias"sv,
                                     "llvm"sv, "lto_priv"sv,  "__uniq"sv};

constexpr std::array SystemFolders = {"/usr/include/"sv, "/usr/local/include/"sv, "/usr/lib/"sv};

bool startsWithAny(std::string_view text, std::span<const std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

bool isWoven(std::string_view symbol) { return symbol.starts_with(WeftPrefix); }

// The plugin names what it makes for one function __weft_KIND.SYMBOL. Zero for any other symbol.
std::size_t servedOffset(std::string_view symbol) {
  return isWoven(symbol) ? symbol.find('.') + 1 : 0;
}

// Drops a thunk's call offset, which is "h" and one number or "v" and two, each ended by "_".
std::string_view afterCallOffset(std::string_view text) {
  for (int numbers = text.starts_with('v') ? 2 : 1; numbers > 0; --numbers)
    text.remove_prefix(text.find('_') + 1);
  return text;
}

// The symbol of the one function that generated code serves, or nothing.
std::string servedSymbol(std::string_view symbol) {
  if (const std::size_t offset = servedOffset(symbol); offset != 0)
    return std::string(symbol.substr(offset));
  if (symbol.starts_with("_ZTh") || symbol.starts_with("_ZTv"))
    return "_Z" + std::string(afterCallOffset(symbol.substr(3)));
  if (symbol.starts_with("_ZTc"))
    return "_Z" + std::string(afterCallOffset(afterCallOffset(symbol.substr(4))));
  return {};
}

// Drops each use of `scope` as a whole part of a qualified name.
void dropScope(std::string &text, const std::string &scope) {
  const std::string part = scope + "::";
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos;) {
    if (at == 0 || std::string_view(":<( \n").find(text[at - 1]) != std::string_view::npos)
      text.erase(at, part.size());
    else
      at += part.size();
  }
}

void dropInlineNamespace(FunctionInfo &info, const std::string &scope) {
  info.namespaceName += "::";
  for (std::string *text : {&info.name, &info.parameters, &info.classes, &info.namespaceName})
    dropScope(*text, scope);
  info.namespaceName.resize(std::max<std::size_t>(info.namespaceName.size(), 2) - 2);
}

FunctionInfo describe(const Declaration &declaration) {
  const std::string served = servedSymbol(declaration.symbol);
  FunctionInfo info = factsFromSymbol(served.empty() ? declaration.symbol : served);
  if (served.empty() && !declaration.name.empty()) {
    info.name = declaration.name;
    info.namespaceName = declaration.namespaceName;
    info.classes = declaration.className.empty() ? "" : declaration.className + '\n';
  }
  for (const std::string &scope : declaration.inlineNamespaces)
    dropInlineNamespace(info, scope);
  info.file = declaration.source.file;
  info.line = declaration.source.line;
  if (startsWithAny(info.file, SystemFolders))
    info.flags |= InSystemHeader;
  return info;
}

} // namespace

bool isMangled(std::string_view symbol) { return symbol.starts_with("_Z"); }

bool isGenerated(std::string_view symbol) {
  return isWoven(symbol) || startsWithAny(symbol, CompilerPrefixes);
}

std::string_view wholeSymbol(std::string_view symbol) {
  // Other languages have dots inside names, so only known suffixes go.
  const std::size_t start = servedOffset(symbol);
  for (auto dot = symbol.find('.', start + 1); dot != std::string_view::npos;
       dot = symbol.find('.', dot + 1)) {
    const std::string_view rest = symbol.substr(dot + 1);
    const std::string_view word = rest.substr(0, rest.find('.'));
    const bool isNumber = !word.empty() && std::isdigit(static_cast<unsigned char>(word[0]));
    if (isMangled(symbol.substr(start)) || isNumber ||
        std::ranges::find(PartSuffixes, word) != PartSuffixes.end())
      return symbol.substr(0, dot);
  }
  return symbol;
}

Function::Function(Declaration declaration)
    : declaration_(std::move(declaration)), generated_(isGenerated(declaration_.symbol)) {}

const FunctionInfo &Function::info() const {
  if (!info_)
    info_ = std::make_unique<FunctionInfo>(describe(declaration_));
  return *info_;
}

const Function *Functions::intern(Declaration declaration) {
  declaration.symbol.resize(wholeSymbol(declaration.symbol).size());
  std::string key = declaration.symbol + '\n' + declaration.name + '\n' + declaration.source.file;
  return &functions_.try_emplace(std::move(key), std::move(declaration)).first->second;
}

} // namespace weft::codemap

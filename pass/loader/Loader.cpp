// weft.so, the file that users give to Clang, opt or lld. A plugin built for another version of LLVM
// crashes as it loads, so this one uses no LLVM header: it asks its host's version and loads the
// plugin beside it that matches.
//
// Tools that only read source, such as clang-tidy, get the same flags from compile_commands.json.
// They have no use for the plugin, so it is no error that their version has none.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <filesystem>
#include <string>
#include <unistd.h>

namespace {

namespace fs = std::filesystem;

template <class Function = void> Function *hostSymbol(const char *name) {
  return reinterpret_cast<Function *>(dlsym(RTLD_DEFAULT, name));
}

// Zero if the host does not say.
unsigned hostVersion() {
  if (auto *getVersion = hostSymbol<void(unsigned *, unsigned *, unsigned *)>("LLVMGetVersion")) {
    unsigned major = 0, minor = 0, patch = 0;
    getVersion(&major, &minor, &patch);
    return major;
  }
  // A program that links LLVM statically has only the parts that it uses, and the C API is not one.
  // These are clang::getClangFullCPPVersion() and lld::getLLDVersion(): "Vendor Clang 22.1.0".
  for (const auto &[symbol, product] :
       {std::pair{"_ZN5clang22getClangFullCPPVersionB5cxx11Ev", "Clang "},
        std::pair{"_ZN3lld13getLLDVersionB5cxx11Ev", "LLD "}})
    if (auto *getText = hostSymbol<std::string()>(symbol)) {
      const std::string text = getText();
      const std::size_t digit = text.find_first_of("0123456789", text.rfind(product));
      if (digit != std::string::npos)
        return static_cast<unsigned>(std::strtoul(&text[digit], nullptr, 10));
    }
  return 0;
}

bool hostHasClang() { return hostSymbol("_ZN5clang15PluginASTAction6anchorEv") != nullptr; }

// Clang's driver has cc1_main(), unless it exports nothing. cc1 and cc1plus are GCC.
bool hostIsCompiler() {
  std::error_code ignored;
  std::string name = fs::read_symlink("/proc/self/exe", ignored).filename();
  name.erase(name.find_last_not_of("-.0123456789") + 1);
  return hostSymbol("_Z8cc1_mainN4llvm8ArrayRefIPKcEES2_Pv") || name == "clang" ||
         name == "clang++" || name == "cc" || name == "cc1plus" || name == "opt" || name == "lld";
}

fs::path ownFolder() {
  Dl_info self{};
  dladdr(reinterpret_cast<void *>(&ownFolder), &self);
  std::error_code ignored;
  return fs::canonical(self.dli_fname, ignored).parent_path();
}

struct Plugin {
  void *handle = nullptr;
  std::string problem; // if there is no handle
};

Plugin openPlugin() {
  const unsigned version = hostVersion();
  if (version == 0)
    return {nullptr, "this compiler cannot load the plugin; use Clang " WEFT_BUILT_VERSIONS};
  const std::string number = std::to_string(version);
  const fs::path path = ownFolder() / ("weft-" + number + (hostHasClang() ? ".so" : "-pass.so"));
  if (access(path.c_str(), F_OK) != 0)
    return {nullptr, "no plugin for LLVM " + number + " at " + path.string() +
                         "; this Weft was built for Clang " WEFT_BUILT_VERSIONS};
  if (void *handle = dlopen(path.c_str(), RTLD_LAZY))
    return {handle, ""};
  return {nullptr, std::string(dlerror()) + "; build Weft against this compiler's own LLVM"};
}

[[noreturn]] void fail(const Plugin &plugin) {
  std::fprintf(stderr, "weft: %s\n", plugin.problem.c_str());
  std::_Exit(1);
}

Plugin loadPlugin() noexcept {
  Plugin plugin = openPlugin();
  if (!plugin.handle && hostIsCompiler())
    fail(plugin);
  return plugin;
}

// Loading it registers the front end, which is all that -fplugin= asks for.
const Plugin Loaded = loadPlugin();

} // namespace

// LLVM's record grows between versions, but is always returned in the caller's memory. So is an
// object that cannot be copied, which the plugin therefore fills in directly.
struct PassPluginInfo {
  // For a host with no plugin, which fails only if it goes on to build a pipeline.
  explicit PassPluginInfo(unsigned llvmVersion) : apiVersion(llvmVersion >= 22 ? 2 : 1) {
    if (apiVersion >= 2)
      beforeCodeGeneration = nullptr;
  }
  PassPluginInfo(const PassPluginInfo &) = delete;

  std::uint32_t apiVersion;
  const char *name = "weft";
  const char *version = WEFT_VERSION;
  void (*registerPasses)(void *) = [](void *) { fail(Loaded); };
  void *beforeCodeGeneration; // beyond the end of the record in version 1
};

[[gnu::visibility("default")]] PassPluginInfo passPluginInfo() asm("llvmGetPassPluginInfo");

PassPluginInfo passPluginInfo() {
  if (!Loaded.handle)
    // Only from 22 on does a tool that makes no code ask.
    return PassPluginInfo(hostVersion() ? hostVersion() : 22);
  return reinterpret_cast<PassPluginInfo (*)()>(dlsym(Loaded.handle, "llvmGetPassPluginInfo"))();
}

// weft.so, the file that users give to Clang, opt or lld. A plugin built for another version of LLVM
// crashes as it loads, so this one uses no LLVM header: it asks its host's version and loads the
// plugin beside it that matches.
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <filesystem>
#include <string>
#include <unistd.h>

namespace {

[[noreturn]] void fail(const std::string &message) {
  std::fprintf(stderr, "weft: %s\n", message.c_str());
  std::_Exit(1);
}

unsigned hostVersion() {
  using GetVersion = void(unsigned *, unsigned *, unsigned *);
  auto *getVersion = reinterpret_cast<GetVersion *>(dlsym(RTLD_DEFAULT, "LLVMGetVersion"));
  if (!getVersion)
    fail("this compiler cannot load the plugin; use Clang " WEFT_BUILT_VERSIONS);
  unsigned major = 0, minor = 0, patch = 0;
  getVersion(&major, &minor, &patch);
  return major;
}

bool hostIsClang() { return dlsym(RTLD_DEFAULT, "_ZN5clang15PluginASTAction6anchorEv") != nullptr; }

std::filesystem::path ownFolder() {
  Dl_info self{};
  dladdr(reinterpret_cast<void *>(&ownFolder), &self);
  std::error_code ignored;
  return std::filesystem::canonical(self.dli_fname, ignored).parent_path();
}

void *loadPlugin() noexcept {
  const std::string version = std::to_string(hostVersion());
  const auto path = ownFolder() / ("weft-" + version + (hostIsClang() ? ".so" : "-pass.so"));
  if (access(path.c_str(), F_OK) != 0)
    fail("no plugin for LLVM " + version + " at " + path.string() +
         "; this Weft was built for Clang " WEFT_BUILT_VERSIONS);
  void *plugin = dlopen(path.c_str(), RTLD_LAZY);
  if (!plugin)
    fail(std::string(dlerror()) + "; build Weft against this compiler's own LLVM");
  return plugin;
}

// Loading it registers the front end, which is all that -fplugin= asks for.
void *const Plugin = loadPlugin();

} // namespace

// LLVM's record differs between versions, but is always returned in the caller's memory. So is an
// object that cannot be copied, which the plugin therefore fills in directly.
struct PassPluginInfo {
  PassPluginInfo(const PassPluginInfo &) = delete;
};

[[gnu::visibility("default")]] PassPluginInfo passPluginInfo() asm("llvmGetPassPluginInfo");

PassPluginInfo passPluginInfo() {
  return reinterpret_cast<PassPluginInfo (*)()>(dlsym(Plugin, "llvmGetPassPluginInfo"))();
}

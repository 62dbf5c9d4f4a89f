#include "tools/wrapper/Linking.h"

#include "tools/cli/Command.h"
#include "tools/wrapper/Compiler.h"
#include "tools/wrapper/Files.h"

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include <fmt/core.h>

namespace weft::wrapper {
namespace {

namespace fs = std::filesystem;

constexpr int OldestGlibc = 28;
constexpr std::string_view Platforms[] = {"x86_64-linux-gnu",  "aarch64-linux-gnu",
                                          "riscv64-linux-gnu", "i686-linux-gnu",
                                          "x86_64-linux-musl", "aarch64-linux-musl"};

[[noreturn]] void refuse(const std::string &platform) {
  throw cli::Failure(
      fmt::format("{} is not supported; Weft runs on Linux with glibc 2.{} or later "
                  "on x86_64, aarch64, riscv64 and i686, and with musl on the first two",
                  platform, OldestGlibc));
}

[[noreturn]] void refuseMissingRuntime(const fs::path &prefix, const Platform &platform) {
  if (!std::ranges::count(Platforms, platform.name()))
    refuse(platform.name());
  throw cli::Failure(fmt::format("there is no runtime for {0}; in Weft's source, run: "
                                 "scripts/build-runtime {0} --prefix {1}",
                                 platform.name(), prefix.native()));
}

// The linker would only list the symbols that the runtime misses.
void checkGlibc(const fs::path &sysroot) {
  std::istringstream lines(readFile(sysroot / "usr/include/features.h").value_or(""));
  for (std::string line; std::getline(lines, line);) {
    std::string directive, name;
    int minor = 0;
    if (std::istringstream(line) >> directive >> name >> minor && directive == "#define" &&
        name == "__GLIBC_MINOR__" && minor < OldestGlibc)
      refuse(fmt::format("glibc 2.{} in {}", minor, sysroot.lexically_normal().native()));
  }
}

bool holdsRuntime(const fs::path &folder) {
  std::error_code ignored;
  return exists(folder / "libweft.so", ignored) || exists(folder / "libweft.a", ignored);
}

bool bringsOwnRuntime(const Mode &mode) {
  const fs::path root = mode.sysroot.empty() ? "/" : mode.sysroot;
  return std::ranges::any_of(mode.libraryFolders, holdsRuntime) ||
         holdsRuntime(root / "usr/lib" / mode.platform.name()) ||
         (!mode.sysroot.empty() && holdsRuntime(root / "usr/lib"));
}

// Woven code needs an unwinder, and this machine's libgcc_s.so is made for its own C library.
bool needsStaticUnwinder(const Mode &mode) {
  const auto holdsUnwinder = [&](const char *folder) {
    return exists(fs::path(mode.sysroot) / folder / "libgcc_s.so.1");
  };
  return mode.platform.library == "musl" && nativePlatform().library != "musl" &&
         !mode.choosesUnwinder && !mode.isStatic &&
         (mode.sysroot.empty() || mode.sysroot == "/" ||
          !(holdsUnwinder("lib") || holdsUnwinder("usr/lib")));
}

void appendRuntime(Words &flags, const Mode &mode, bool weaves) {
  const auto append = [&](const Words &more) {
    flags.insert(flags.end(), more.begin(), more.end());
  };
  append({"-Wl,--push-state,--as-needed"});
  // Woven code starts the runtime. A program that has none must still obey WEFT, or say why not.
  if (mode.isOrdinaryProgram && weaves)
    append({"-Wl,--whole-archive", "-lweft_start", "-Wl,--no-whole-archive"});
  if (!mode.isStatic)
    append({"-Wl,-Bdynamic"});
  append({"-lweft"});
  // Before glibc 2.34 these are not part of libc.
  if (mode.namesStaticRuntime || (mode.isStatic && mode.isOrdinaryProgram))
    append({"-lpthread", "-ldl"});
  append({"-Wl,--pop-state"});
  if (needsStaticUnwinder(mode))
    append({"--start-no-unused-arguments", "-static-libgcc", "--end-no-unused-arguments"});
  // Plugins then use the program's runtime, and not a second one.
  if (mode.namesStaticRuntime && mode.isOrdinaryProgram && !mode.isStatic)
    append({"-Wl,--export-dynamic-symbol=weft_*,--export-dynamic-symbol=__weft_*"});
  // LLVM's module splitting drops the constructor that announces the sites, and crashes on gates.
  if (mode.partitionsModule && weaves)
    append({"-Wl,-plugin-opt=lto-partitions=1"});
}

} // namespace

LinkFlags linkFlags(const fs::path &prefix, const fs::path &compiler, const Mode &typed,
                    bool weaves) {
  const Mode mode = withConfiguration(compiler, typed);
  if (weaves && mode.isOrdinaryProgram && mode.platform.library == "gnu" && !mode.sysroot.empty())
    checkGlibc(mode.sysroot);

  // The prefix's lib/ may hold other packages' libraries, which must not hide those the program
  // would get. So searches name lib/weft, which has links to Weft's alone.
  const bool isNative = mode.platform == nativePlatform();
  const fs::path folder = prefix / (isNative ? "lib/weft" : "lib/weft/" + mode.platform.name());
  LinkFlags flags;
  if (isNative || holdsRuntime(folder)) {
    flags.runtimeFolder = folder;
    flags.last = {"-L" + folder.native()};
    // The loader searches /usr/lib anyway.
    if (!mode.isStatic && !(isNative && prefix == "/usr"))
      flags.first = {"-Xlinker", "-rpath", "-Xlinker", folder};
  } else if (!bringsOwnRuntime(mode)) {
    if (weaves && !mode.namesStaticRuntime)
      refuseMissingRuntime(prefix, mode.platform);
    return flags;
  }
  appendRuntime(flags.last, mode, weaves);
  // A program's own linker script may lack the place where ours inserts the sites.
  if (mode.collectsSections && !mode.hasLinkerScript && linksWithGnuLd(compiler, mode))
    flags.last.insert(flags.last.end(), {"-T", prefix / "lib/weft/sites.ld"});
  return flags;
}

} // namespace weft::wrapper

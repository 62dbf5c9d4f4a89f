"""Configures lit for the tests in test/.

lit --param prefix=BUILD_OR_INSTALL_DIR --param llvm=22 [--param features=long,downloads] test

--param llvm_bin=DIR takes that LLVM's programs from another folder than Debian's, and
--param downloads=DIR is where scripts/test has put its downloads, if not in the prefix.
"""

import os
import platform
import re
from pathlib import Path
from typing import Any

import lit.formats  # type: ignore[import]

config: Any
lit_config: Any

root = Path(__file__).resolve().parent
prefix = Path(lit_config.params.get("prefix", root / "build")).resolve()
llvm = lit_config.params.get("llvm", "22")
llvm_bin = Path(lit_config.params.get("llvm_bin", f"/usr/lib/llvm-{llvm}/bin")).absolute()
downloads = Path(lit_config.params.get("downloads", prefix / "downloads")).absolute()
features = set(lit_config.params.get("features", "").split(",")) - {""}

# lit puts these into commands unquoted.
for folder in root, prefix:
    if re.search(r"[\s'\"$&;()]", str(folder)):
        lit_config.fatal(f"lit cannot run tests in {folder}; use a path with no spaces or shell syntax")

config.name = f"weft-llvm{llvm}"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cpp", ".ll", ".test"]
config.excludes = ["Inputs", "unit", "fuzz"]
config.test_source_root = str(root)
config.test_exec_root = str(prefix / f"lit-{llvm}")
config.available_features |= {f"llvm{llvm}", platform.machine(), *features}
if (prefix / "CPackConfig.cmake").exists():
    config.available_features.add("build-tree")
if (llvm_bin / "clang-scan-deps").exists():
    config.available_features.add("scan-deps")
if not lit_config.maxIndividualTestTime:
    lit_config.maxIndividualTestTime = 1800 if "long" in features else 300

config.environment["WEFT_CLANG"] = f"clang-{llvm}"
config.environment["PATH"] = os.pathsep.join(
    [str(prefix / "bin"), str(llvm_bin), os.environ["PATH"]]
)

# scripts/test unpacks these libraries. Without that copy, the tests take the system's.
libcxx = downloads / "libcxx/usr/lib"
libcxx_headers = libcxx / "llvm-22/include/c++/v1"
libcxx_flags = "-stdlib=libc++"
if libcxx.exists():
    libcxx_folder = libcxx / f"{platform.machine()}-linux-gnu"
    libcxx_flags += (
        f" -Wno-unused-command-line-argument -Wno-#warnings -nostdinc++ -isystem {libcxx_headers}"
        f" -L{libcxx_folder} -Wl,--disable-new-dtags,-rpath,{libcxx_folder}"
    )

substitutions = {
    "%prefix": str(prefix),
    "%root": str(root),
    "%plugin": f"{prefix}/lib/weft/weft.so",
    "%llvm": llvm,
    "%weft_cc": "weft-cc",
    "%weft_cxx": "weft-c++",
    # The same compiler without Weft, and the flags with which it finds the headers and the runtime.
    "%clang": f"clang-{llvm}",
    "%clangxx": f"clang++-{llvm}",
    "%runtime": f"-I{prefix}/include -L{prefix}/lib -lweft -Wl,-rpath,{prefix}/lib",
    "%cmake_with_modules": f"{downloads}/cmake/bin/cmake",
    "%libcxx": libcxx_flags,
    # An empty folder to work in: `RUN: %fresh`, then later lines run there.
    "%fresh": "rm -rf %t.dir && mkdir -p %t.dir && cd %t.dir",
    # The same, holding the parts of the test that follow `//--- NAME` lines.
    "%unpack": "rm -rf %t.dir && split-file %s %t.dir && cd %t.dir",
    # `%record PROGRAM` replaces the test's trace, which the others then read.
    "%record": "rm -rf %t.trace && mkdir %t.trace && env WEFT=trace:dir=%t.trace",
    "%replay": "trace-dump replay %t.trace",
    "%report": "trace-dump report %t.trace",
    "%trace": "%t.trace",
}
config.substitutions += [(re.escape(name) + r"\b", text) for name, text in substitutions.items()]

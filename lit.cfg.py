"""Configures lit for the tests in test/.

lit --param prefix=BUILD_OR_INSTALL_DIR --param llvm=22 test
"""

import os
from pathlib import Path
from typing import Any

import lit.formats  # type: ignore[import-not-found]

config: Any
lit_config: Any

root = Path(__file__).resolve().parent
prefix = Path(lit_config.params.get("prefix", root / "build")).resolve()
llvm = lit_config.params.get("llvm", "22")

config.name = f"weft-llvm{llvm}"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cpp", ".ll", ".test"]
config.excludes = ["Inputs", "unit", "cases", "fuzz"]
config.test_source_root = str(root)
config.test_exec_root = str(prefix / f"lit-{llvm}")
config.available_features.add(f"llvm{llvm}")

config.environment["WEFT_CLANG"] = f"clang-{llvm}"
config.environment["PATH"] = os.pathsep.join(
    [str(prefix / "bin"), f"/usr/lib/llvm-{llvm}/bin", os.environ["PATH"]]
)

config.substitutions += [
    ("%prefix", str(prefix)),
    ("%root", str(root)),
    ("%plugin", str(prefix / "lib/weft/weft.so")),
    ("%llvm", llvm),
    # An empty folder to work in: `RUN: %fresh`, then later lines run there.
    ("%fresh", "rm -rf %t.dir && mkdir -p %t.dir && cd %t.dir"),
]

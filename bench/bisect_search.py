#!/usr/bin/env python3
"""Times `weft bisect` on a project of 32 files, beside the same search with full rebuilds."""

import json
import math
import time
from pathlib import Path
from typing import Any

from harness import CLANG, Bench, benchmark, emptier, run

FILES = 32
FUNCTIONS_PER_FILE = 4
# How many files the search switches on and off depends on where the culprit is. Just before the
# middle is the worst place.
CULPRITS = {"middle": f"work_{FILES // 2 - 1}_2", "last": f"work_{FILES - 1}_2"}

FUNCTION = """
unsigned {name}(const unsigned *cells, int count, int limit) {{
  unsigned sum = {seed};
  for (int row = 0; row < count; ++row)
    for (int column = 0; column < count; ++column)
      sum += (cells[column] * {seed}u) ^ (cells[row] >> 3);
  return {result};
}}
"""


def write_project(folder: Path, culprit: str) -> None:
    """Every function returns non-zero, until an overflow check in the culprit is optimised away."""
    emptier(folder)()
    names = []
    for file in range(FILES):
        own = [f"work_{file}_{number}" for number in range(FUNCTIONS_PER_FILE)]
        (folder / f"part{file:02}.c").write_text("".join(
            FUNCTION.format(name=name, seed=2 * (file + number) + 3,
                            result="limit + 1 < limit ? sum | 1 : 0" if name == culprit else "sum | 1")
            for number, name in enumerate(own)))
        names += own
    declarations = "".join(f"unsigned {name}(const unsigned *, int, int);\n" for name in names)
    calls = " && ".join(f"{name}(cells, 4, __INT_MAX__)" for name in names)
    (folder / "main.c").write_text(
        f"{declarations}int main(void) {{ unsigned cells[4] = {{1, 2, 3, 4}}; return !({calls}); }}\n")
    (folder / "Makefile").write_text(
        "CFLAGS = -O2\nprogram: $(patsubst %.c,%.o,$(wildcard *.c))\n\t$(CC) $^ -o $@\n")


def search(bench: Bench, culprit: str, make_flags: str) -> tuple[float, Any]:
    folder = bench.scratch / "project"
    write_project(folder, culprit)
    start = time.perf_counter()
    output = run([bench.prefix / "bin/weft", "bisect", "--format=json", "--test", "./program",
                  "--build", f'make -j2 {make_flags} CC="$COMPILER"'],
                 {"WEFT_CLANG": CLANG, "COMPILER": str(bench.prefix / "bin/weft-cc")}, folder)
    seconds = time.perf_counter() - start
    result = json.loads(output)
    if [found["functions"] for found in result["culprits"]] != [[culprit]]:
        raise SystemExit(f"the search did not find {culprit}: {output}")
    print(f"make {make_flags:2}: {seconds:5.1f} s, {result['builds']} builds, "
          f"{result['compilations']} compilations, {result['tests']} test runs", flush=True)
    return seconds, result


def main() -> None:
    with benchmark(__doc__) as bench:
        # Each search is already dozens of builds, so one of each is steady enough.
        for place, culprit in CULPRITS.items():
            incremental, result = search(bench, culprit, "")
            full, _ = search(bench, culprit, "-B")
            bench.targets.at_most(f"search time, culprit in the {place} file, 1 = with full rebuilds",
                                  incremental / full, 1 / 3)
            bench.targets.at_most(f"test runs to find 1 of {result['candidates']} functions",
                                  result["function_tests"], math.log2(result["candidates"]) + 5)


if __name__ == "__main__":
    main()

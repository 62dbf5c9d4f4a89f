#!/usr/bin/env python3
"""Checks how `weft bisect` and the control of the optimiser grow with functions and files."""

from pathlib import Path

from growth import check_growth
from harness import CLANG, Bench, Job, Words, benchmark, emptier

FAULT = "int wraps(int x) { return x + 1 < x; }\n"


def functions_text(prefix: str, count: int) -> str:
    return "".join(f"int {prefix}_{number}(int x) {{ return x ^ {number}; }}\n" for number in range(count))


def search_jobs(bench: Bench, files: int, functions: int) -> dict[str, Job]:
    """The culprit shares the last file with that file's other functions."""
    folder = bench.scratch / f"project-{files}-{functions}"

    def write_project() -> None:
        emptier(folder)()
        for file in range(files):
            (folder / f"part{file:04}.c").write_text(
                functions_text(f"work{file}", functions) + (FAULT if file == files - 1 else ""))
        (folder / "main.c").write_text("int wraps(int);\nint main(void) { return !wraps(__INT_MAX__); }\n")
        (folder / "Makefile").write_text(
            "CFLAGS = -O2\nprogram: $(patsubst %.c,%.o,$(wildcard *.c))\n\t$(CC) $^ -o $@\n")

    command: Words = [bench.prefix / "bin/weft", "bisect", "--build", "make -j2", "--test", "./program"]
    environment = {"WEFT_CLANG": CLANG, "CC": str(bench.prefix / "bin/weft-cc")}
    return {"weft bisect": Job(command, environment, folder, write_project)}


def control_jobs(bench: Bench, functions: int) -> dict[str, Job]:
    source: Path = bench.scratch / f"control-{functions}.c"
    source.write_text(functions_text("work", functions))
    command: Words = [bench.prefix / "bin/weft-cc", "-O2", "--weft-scope=none", "-c", source,
                      "-o", source.with_suffix(".o")]
    options = ["optimize=all", "optimize=*1", "skip-pass=instcombine:*1", "inline-callers=*1",
               "list=names", "explain=work_1", "explain=all"]
    return {option: Job([*command, f"--weft-{option}"], {"WEFT_CLANG": CLANG}, bench.scratch)
            for option in options}


def main() -> None:
    with benchmark(__doc__) as bench:
        check_growth(bench, "functions in a file", 2, 200, lambda size: control_jobs(bench, size))
        check_growth(bench, "functions to search", 1, 100, lambda size: search_jobs(bench, 1, size))
        check_growth(bench, "files to search", 1, 15, lambda size: search_jobs(bench, size, 2))


if __name__ == "__main__":
    main()

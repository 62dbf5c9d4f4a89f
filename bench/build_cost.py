#!/usr/bin/env python3
"""What weaving adds to compile time and to machine code. Three repeats are enough."""

from pathlib import Path
from statistics import geometric_mean

from harness import (ALL_WORKLOADS, CALLS, CLANG, EXACT, LIGHT, Bench, Job, Words, Workload,
                     benchmark, race, run)


def code_bytes(binary: Path) -> int:
    sections = (line.split() for line in run(["size", "-A", binary]).splitlines())
    return sum(int(words[1]) for words in sections if words and words[0].startswith(".text"))


def costs_of(bench: Bench, workload: Workload) -> dict[str, float]:
    """Return the woven builds' CPU time and code size, each as a multiple of the plain build's."""
    wrapper = bench.prefix / "bin" / ("weft-c++" if workload.is_cxx else "weft-cc")
    compilers: dict[str, Words] = {
        "plain": [CLANG, *(["--driver-mode=g++"] if workload.is_cxx else [])],
        "light": [wrapper, *LIGHT],
        "exact": [wrapper, *EXACT],
    }
    times = race({name: Job([*compiler, "-O2", *workload.sources, *workload.flags, "-o",
                             bench.scratch / name], {"WEFT_CLANG": CLANG})
                  for name, compiler in compilers.items()}, bench.repeats)
    ratios = {}
    for name in ("light", "exact"):
        ratios[f"{name} time"] = times[name].cpu / times["plain"].cpu
        ratios[f"{name} code"] = code_bytes(bench.scratch / name) / code_bytes(bench.scratch / "plain")
    return ratios


def main() -> None:
    with benchmark(__doc__) as bench:
        rows = []
        # calls.c is three functions, so its build measures only the compiler's start and the C start-up code.
        for workload in (workload for workload in ALL_WORKLOADS if workload is not CALLS):
            rows.append(costs_of(bench, workload))
            print(f"{workload.name:10}" + "".join(f"{name:>13} {ratio:.2f}" for name, ratio in rows[-1].items()),
                  flush=True)
        for name, limit in (("light time", 1.1), ("exact time", 1.3), ("light code", 1.2),
                            ("exact code", 1.8)):
            bench.targets.at_most(f"{name}, times plain (geometric mean)",
                                  geometric_mean(row[name] for row in rows), limit)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""The memory that tracing takes for each thread that has made calls and gone to sleep."""

from pathlib import Path

from harness import WORKLOADS, Workload, benchmark, build, emptier, run

SLEEPERS = Workload("sleepers.c", [WORKLOADS / "sleepers.c"], ["-pthread"])
FEW = 8
MANY = 1008


def kib_in_use(program: Path, threads: int, calls: int, traces: Path | None) -> int:
    """A buffer counts whole: its pages are in the file's cache even if no thread has used them."""
    if traces:
        emptier(traces)()
    usage = run([program, str(threads), str(calls)], {"WEFT": f"trace:dir={traces}"} if traces else {})
    return int(usage)


def main() -> None:
    with benchmark(__doc__) as bench:
        program = build(SLEEPERS, bench.scratch / "sleepers", prefix=bench.prefix)
        for calls in 1, 20_000:
            dormant, traced = (
                (kib_in_use(program, MANY, calls, traces) - kib_in_use(program, FEW, calls, traces))
                / (MANY - FEW) for traces in (None, bench.scratch / "traces"))
            bench.targets.at_most(f"KiB for a sleeping thread that made {calls} calls",
                                  traced - dormant, 256)


if __name__ == "__main__":
    main()

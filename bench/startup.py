#!/usr/bin/env python3
"""Start-up of a program with 100,000 light sites: dormant, and arming them all beside XRay."""

import os
import resource
import time
from collections.abc import Mapping
from pathlib import Path

from harness import LIGHT, ROOT, XRAY, Bench, Words, Workload, benchmark, build_if_stale, run

MANY = 100_000
FEW = 10
ARMING = ROOT / "bench/workloads/arming.c"


def program(bench: Bench, name: str, functions: int, flags: Words, woven: bool) -> Path:
    source = bench.scratch / f"functions-{functions}.c"
    if not source.exists():
        source.write_text("".join(f"int f{i}(int n) {{ return n + {i}; }}\n" for i in range(functions)))
    # These functions never run, and optimising them would take minutes.
    return build_if_stale(Workload(name, [ARMING, source], ["-O0"]), bench.scratch / name, flags,
                          bench.prefix if woven else None)


def start_and_exit(binary: Path) -> tuple[float, int]:
    """Return the seconds and the page faults that one run takes."""
    faults = resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt
    start = time.perf_counter()
    os.waitpid(os.posix_spawn(binary, [str(binary)], os.environ), 0)
    return time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt - faults


def fastest_arming(binaries: Mapping[str, Path], repeats: int) -> dict[str, float]:
    rounds = [{name: float(run([binary, "arm"])) for name, binary in binaries.items()}
              for _ in range(repeats)]
    return {name: min(times[name] for times in rounds) for name in binaries}


def main() -> None:
    with benchmark(__doc__) as bench:
        few = program(bench, "few", FEW, LIGHT, True)
        many = program(bench, "many", MANY, LIGHT, True)
        xray = program(bench, "xray", MANY, [*XRAY, "-DWITH_XRAY"], False)

        starts = {f"{FEW} sites": few, f"{MANY:,} sites": many, f"{MANY:,} XRay sleds": xray}
        rounds = [[start_and_exit(binary) for binary in starts.values()] for _ in range(100 * bench.repeats)]
        fastest = [min(column) for column in zip(*rounds)]
        for name, (seconds, faults) in zip(starts, fastest):
            print(f"dormant, {name}: {seconds * 1e6:.0f} us, {faults} page faults")
        few_time, many_time = fastest[0][0], fastest[1][0]
        # One pass over the sites would take about as long again as the whole start.
        bench.targets.at_most("dormant start, times that with 10 sites", many_time / few_time, 1.05)

        arming = fastest_arming({"weft": many, "xray": xray}, bench.repeats)
        print(f"arming all: {arming['weft']:.1f} ms, and {arming['xray']:.1f} ms with XRay")
        bench.targets.at_most("arming, times XRay's patching", arming["weft"] / arming["xray"], 1)


if __name__ == "__main__":
    main()

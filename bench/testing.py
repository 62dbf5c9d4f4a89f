#!/usr/bin/env python3
"""A mocked call beside gMock's, and the runs of a sweep by path beside those of one by call."""

import json
import subprocess
from pathlib import Path

from harness import WORKLOADS, Bench, Job, Workload, benchmark, build_if_stale, race

MOCKED = Workload("mocked.cpp", [WORKLOADS / "mocked.cpp"], ["-std=c++17", "-lgmock", "-lgtest"])
SWEPT = Workload("swept.cpp", [WORKLOADS / "swept.cpp"], ["-g", "--weft-calls=group:alloc"])
CALLS = 1_000_000


def time_mocks(bench: Bench) -> None:
    program = build_if_stale(MOCKED, bench.scratch / "mocked", ["--weft-scope=Db::write"], bench.prefix)
    costs = race({kit: Job([program, str(CALLS), kit]) for kit in ("none", "weft", "gmock")}, bench.repeats)
    weft, gmock = ((costs[kit].cpu - costs["none"].cpu) / CALLS * 1e9 for kit in ("weft", "gmock"))
    print(f"a mocked call: Weft {weft:.1f} ns, gMock {gmock:.1f} ns")
    bench.targets.at_most("a mocked call, 1 = gMock", weft / gmock, 0.5)


def runs_of_sweep(bench: Bench, program: Path, each: str) -> int:
    command = [str(bench.prefix / "bin/weft"), "sweep", "--fail", "group:alloc", "--each", each,
               "--format=json", str(program)]
    return len(json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)["runs"])


def count_runs(bench: Bench) -> None:
    program = build_if_stale(SWEPT, bench.scratch / "swept", [], bench.prefix)
    by_path, by_call = (runs_of_sweep(bench, program, each) for each in ("path", "call"))
    print(f"a sweep of nlohmann/json: {by_path} runs by path, {by_call} by call")
    bench.targets.at_most("runs by path, 1 = by call", by_path / by_call, 0.1)


def main() -> None:
    with benchmark(__doc__) as bench:
        time_mocks(bench)
        count_runs(bench)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""How true the adaptive clock is: the order of calls, stalls, and each function's share of time."""

import json
from collections import Counter
from pathlib import Path

from harness import (ALL_WORKLOADS, LIGHT, WORKLOADS, Bench, Workload, benchmark, build_if_stale, run)
from tracing import folder_of, report_rows, run_job, traced

ROUNDS = {"calls.c": 100, "script.c": 30, "json.cpp": 100, "image.c": 50, "toml.cpp": 50}
STALLS = Workload("stalls.c", [WORKLOADS / "stalls.c"])
STALL_COUNT = 90
ADAPTIVE = "clock=adaptive"


def light_build(bench: Bench, workload: Workload) -> Path:
    return build_if_stale(workload, (bench.scratch / workload.name).with_suffix(".light"), LIGHT,
                          bench.prefix)


def check_order(bench: Bench) -> None:
    """Duktape is left out: it seeds its hashes from addresses, so no two of its runs are alike."""
    different = 0
    for workload in (workload for workload in ALL_WORKLOADS if workload.name != "script.c"):
        replays = set()
        for options in "clock=exact", ADAPTIVE:
            job = traced(bench, "order", [light_build(bench, workload), "2"], options)
            run_job(job)
            replays.add(run([bench.prefix / "bin/trace-dump", "replay", "--bare", folder_of(job)]))
        different += len(replays) != 1
    bench.targets.at_most("workloads whose calls differ between the clocks", different, 0)


def check_stalls(bench: Bench) -> None:
    job = traced(bench, "stalls", [light_build(bench, STALLS), str(STALL_COUNT)], ADAPTIVE)
    stalled = Counter(run_job(job).split())
    lines = run([bench.prefix / "bin/trace-dump", "export", "--format=jsonl", "-t", "1.9ms",
                 folder_of(job)])
    charged = Counter(json.loads(line)["name"] for line in lines.splitlines())
    # A leaf's stall makes its caller's call long too.
    charged["caller"] -= charged["sleeper"] + charged["spinner"]
    bench.targets.at_most(f"of {STALL_COUNT} stalls, those not charged to the call that stalled",
                          (stalled - charged).total(), 0)


def perf_shares(bench: Bench, workload: Workload) -> dict[str, float]:
    """Time in libraries goes to the program's function that called them, as it does in a trace."""
    program = build_if_stale(workload, (bench.scratch / workload.name).with_suffix(".plain"))
    data = bench.scratch / "perf.data"
    run(["perf", "record", "-q", "-e", "cpu-clock:u", "-F", "10000", "--call-graph", "dwarf,1024",
         "-o", data, program, str(2 * ROUNDS[workload.name])])
    samples: Counter[str] = Counter()
    script = run(["perf", "script", "-i", data, "-F", "ip,sym,dso", "--no-inline", "--no-demangle"])
    for sample in script.split("\n\n"):
        own = [frame.split()[1] for frame in sample.splitlines() if frame.endswith(f"({program})")]
        samples.update([symbol for symbol in own if not symbol.endswith("@plt")][:1])
    return {symbol: 100 * count / samples.total() for symbol, count in samples.items()}


def check_shares(bench: Bench) -> None:
    for workload in ALL_WORKLOADS:
        expected = perf_shares(bench, workload)
        job = traced(bench, "shares", [light_build(bench, workload), str(ROUNDS[workload.name])], ADAPTIVE)
        run_job(job)
        rows = report_rows(bench, job)
        total = sum(row["self_ns"] for row in rows)
        found = {row["symbol"]: 100 * row["self_ns"] / total for row in rows}
        errors = {symbol: abs(found.get(symbol, 0) - share)
                  for symbol, share in expected.items() if share > 5}
        for symbol in errors:
            print(f"  perf {expected[symbol]:5.1f}%  trace {found.get(symbol, 0):5.1f}%  {symbol[:70]}")
        bench.targets.at_most(f"{workload.name}: points from perf's share, at worst",
                              max(errors.values(), default=0), 5)


def main() -> None:
    with benchmark(__doc__) as bench:
        check_order(bench)
        check_stalls(bench)
        check_shares(bench)


if __name__ == "__main__":
    main()

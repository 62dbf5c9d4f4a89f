#!/usr/bin/env python3
"""Times trace-dump's commands beside uftrace's nearest ones, on the same calls."""

import json
from dataclasses import dataclass
from pathlib import Path

from harness import CALLS, JSON, SCRIPT, Bench, Job, Words, Workload, benchmark, build, emptier, race, run

# Each gives a few million calls.
ROUNDS = [(CALLS, 15), (SCRIPT, 10), (JSON, 10)]

# Each format, and uftrace's nearest command.
EXPORTS = {"perfetto": "dump --chrome", "chrome": "dump --chrome", "jsonl": "dump --chrome",
           "csv": "dump --chrome", "folded": "dump --flame-graph", "pprof": "dump --flame-graph",
           "html": "dump --flame-graph", "dot": "dump --graphviz", "callgrind": "dump --graphviz"}

# trace-dump's arguments, uftrace's, and how many times as fast trace-dump must be.
COMMANDS = [("report", "report", 20), ("replay --no-fold", "replay", 5), ("replay", "replay", 5),
            ("graph", "graph", 5), *((f"export --format={ours}", theirs, 5) for ours, theirs in EXPORTS.items())]


@dataclass
class Traces:
    """One workload, recorded by both tools."""

    weft: Path
    uftrace: Path
    weft_calls: int
    uftrace_calls: int


def record(bench: Bench, name: str, command: Words, aspect: str = "trace") -> Path:
    """Return the folder of the command's trace, which is kept for later runs of the benchmark."""
    folder = bench.scratch / f"{name}.trace"
    if not any(folder.glob("*.weft")):
        emptier(folder)()
        run(command, {"WEFT": aspect}, cwd=folder)
    return folder


def count_calls(bench: Bench, trace: Path) -> int:
    info = json.loads(run([bench.prefix / "bin/trace-dump", "info", "--format=json", trace]))
    return sum(process["calls"] for process in info["processes"])


def record_both(bench: Bench, workload: Workload, rounds: int) -> Traces:
    """Both tools see the calls that survive inlining."""
    woven, hooked = (bench.scratch / f"{workload.name}.{kind}" for kind in ("woven", "hooked"))
    theirs = bench.scratch / f"{workload.name}.uftrace"
    if not theirs.exists():
        build(workload, woven, ["--weft-light", "--weft-scope=all"], bench.prefix)
        build(workload, hooked, ["-finstrument-functions-after-inlining"])
        run(["uftrace", "record", "--no-libcall", "--no-event", "-d", theirs, hooked, str(rounds)])
    ours = record(bench, workload.name, [woven, str(rounds)])
    rows = run(["uftrace", "report", "-d", theirs, "-f", "call"]).splitlines()[2:]
    return Traces(ours, theirs, count_calls(bench, ours), sum(int(row.split()[0]) for row in rows))


def compare(bench: Bench, traces: Traces, commands: list[tuple[str, str, int]]) -> None:
    jobs = {ours: Job([bench.prefix / "bin/trace-dump", *ours.split(), traces.weft])
            for ours, _, _ in commands}
    jobs |= {f"uftrace {theirs}": Job(["uftrace", *theirs.split(), "-d", traces.uftrace])
             for _, theirs, _ in commands}
    costs = race(jobs, bench.repeats)
    for ours, theirs, target in commands:
        our_ns = costs[ours].wall * 1e9 / traces.weft_calls
        their_ns = costs[f"uftrace {theirs}"].wall * 1e9 / traces.uftrace_calls
        bench.targets.at_least(f"{ours} ({our_ns:.1f} ns a call), times as fast as uftrace {theirs} "
                               f"({their_ns:.0f} ns)", their_ns / our_ns, target)


def main() -> None:
    with benchmark(__doc__) as bench:
        for workload, rounds in ROUNDS:
            traces = record_both(bench, workload, rounds)
            print(f"{workload.name}: {traces.weft_calls} calls, and {traces.uftrace_calls} for uftrace")
            compare(bench, traces, COMMANDS)


if __name__ == "__main__":
    main()

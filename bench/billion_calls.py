#!/usr/bin/env python3
"""Checks trace-dump's time, memory and reading on a billion calls."""

import json
from pathlib import Path

from harness import CALLS, Bench, Job, Words, benchmark, build, measure, run
from viewing import count_calls, record

CALLS_IN_A_ROUND = 196_607


def bytes_read(command: Words) -> int:
    # The shell's count takes in those of the children that it has waited for.
    counts = run(["sh", "-c", '"$@" > /dev/null && cat /proc/$$/io', "-", *command])
    return int(counts.split()[1])


def check_a_billion_calls(bench: Bench, viewer: Path) -> None:
    program = build(CALLS, bench.scratch / "calls", prefix=bench.prefix)
    small, large = (record(bench, f"calls-{calls}", [program, str(calls // CALLS_IN_A_ROUND + 1)])
                    for calls in (10**8, 10**9))
    for command in ("report", "graph"):
        few, many = (measure(Job([viewer, command, trace])) for trace in (small, large))
        print(f"{command}: {count_calls(bench, large)} calls in {many.wall:.1f} s")
        bench.targets.at_most(f"{command}, MiB on a billion calls", many.peak_kib / 1024, 256)
        bench.targets.at_most(f"{command}, CPU time for 10 times the calls", many.cpu / few.cpu, 12.5)
    replay = measure(Job([viewer, "replay", "-t", "1ms", large]))
    bench.targets.at_most("replay -t 1ms, MiB on a billion calls", replay.peak_kib / 1024, 256)

    for name in ("perfetto", "chrome", "csv", "html"):
        export = measure(Job([viewer, "export", f"--format={name}", small]))
        bench.targets.at_most(f"export --format={name}, MiB on 100 million calls", export.peak_kib / 1024, 256)

    (process,) = json.loads(run([viewer, "info", "--format=json", large]))["processes"]
    middle = process["end_ns"] // 2
    for command in ("info", "stack", f"replay --from {middle}ns --to {middle + 10**6}ns"):
        words: Words = [viewer, *command.split(), large]
        print(f"{command}: {measure(Job(words)).wall * 1000:.0f} ms")
        bench.targets.at_most("  per cent of the file read", 100 * bytes_read(words) / process["bytes"], 2)


def main() -> None:
    with benchmark(__doc__) as bench:
        check_a_billion_calls(bench, bench.prefix / "bin/trace-dump")


if __name__ == "__main__":
    main()

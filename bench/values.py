#!/usr/bin/env python3
"""Times recording values beside a plain recorded call and `uftrace -a`."""

from harness import WORKLOADS, Job, Workload, benchmark, build, emptier, race

ADD = Workload("add.c", [WORKLOADS / "add.c"])
CALLS = 10_000_000
SLOW_CALLS = CALLS // 10


def main() -> None:
    with benchmark(__doc__) as bench:
        plain = build(ADD, bench.scratch / "plain")
        woven = build(ADD, bench.scratch / "woven", prefix=bench.prefix)
        profiled = build(ADD, bench.scratch / "profiled", ["-pg", "-g"])
        out = bench.scratch / "out"

        def weft(options: str, *counts: int | str) -> Job:
            return Job([woven, *map(str, counts)], {"WEFT": f"trace:dir={out}{options}"},
                       before=emptier(out))

        def uftrace(*counts: int) -> Job:
            return Job(["uftrace", "record", "-a", "--no-libcall", "-d", out / "data", profiled,
                        *map(str, counts)], cwd=out, before=emptier(out))

        # Each is the job, the same with no calls, and how many calls it makes.
        rows = {
            "untraced": (Job([plain, str(CALLS)]), Job([plain]), CALLS),
            "no values": (weft("", CALLS), weft(""), CALLS),
            "values of another function": (weft(",values=main", CALLS), weft(""), CALLS),
            "two integers": (weft(",values=add", CALLS), weft(""), CALLS),
            "two integers, uftrace": (uftrace(SLOW_CALLS), uftrace(), SLOW_CALLS),
            "heap string": (weft(",values=letter", 0, SLOW_CALLS), weft(""), SLOW_CALLS),
            "heap string, second thread": (weft(",values=letter", 0, SLOW_CALLS, "own"), weft(""), SLOW_CALLS),
            "main heap, second thread": (weft(",values=letter", 0, SLOW_CALLS, "shared"), weft(""), SLOW_CALLS),
            "heap string, uftrace": (uftrace(0, SLOW_CALLS), uftrace(), SLOW_CALLS),
        }
        jobs = {name: row[0] for name, row in rows.items()}
        costs = race(jobs | {f"{name}, idle": row[1] for name, row in rows.items()}, bench.repeats)
        each = {name: (costs[name].wall - costs[f"{name}, idle"].wall) * 1e9 / row[2]
                for name, row in rows.items()}
        added = {name: time - each["untraced"] for name, time in each.items() if name != "untraced"}
        for name, time in added.items():
            print(f"{name:28} adds {time:7.1f} ns a call")

        bench.targets.at_most("two integers and a result / a plain recorded call",
                              added["two integers"] / added["no values"], 1.5)
        bench.targets.at_most("two integers and a result / uftrace -a",
                              added["two integers"] / added["two integers, uftrace"], 0.25)
        bench.targets.at_most("a function that values= leaves out / a plain recorded call",
                              added["values of another function"] / added["no values"], 1.05)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""What an empty before and after pair adds to a call, beside -finstrument-functions."""

from harness import WORKLOADS, Job, Workload, benchmark, build, race, run

ADVISED = Workload("advised.c", [WORKLOADS / "advised.c", WORKLOADS / "empty_hooks.c"], ["-pthread"])
ROUNDS = "100"


def main() -> None:
    with benchmark(__doc__) as bench:
        weaving = ["-DFOR_WEFT", "--weft-scope=walk,mix"]
        plain = build(ADVISED, bench.scratch / "plain")
        instrumented = build(ADVISED, bench.scratch / "instrumented", ["-finstrument-functions"])
        exact = build(ADVISED, bench.scratch / "exact", weaving, bench.prefix)
        light = build(ADVISED, bench.scratch / "light", [*weaving, "--weft-light"], bench.prefix)
        calls = int(run([plain, ROUNDS, "1"]))
        costs = race({
            "plain": Job([plain, ROUNDS, "1"]),
            "-finstrument-functions": Job([instrumented, ROUNDS, "1"]),
            # Two busy threads slow each other on a shared machine, whatever they run.
            "the same, two threads": Job([instrumented, ROUNDS, "2"]),
            "advice": Job([exact, ROUNDS, "1", "advise"]),
            "advice, light": Job([light, ROUNDS, "1", "advise"]),
            "advice, two threads": Job([exact, ROUNDS, "2", "advise"]),
        }, bench.repeats)
        added = {name: (cost.wall - costs["plain"].wall) / calls * 1e9 for name, cost in costs.items()}
        for name, nanoseconds in list(added.items())[1:]:
            print(f"{name:24} adds {nanoseconds:6.2f} ns a call")
        bench.targets.at_most("an empty pair, 1 = -finstrument-functions",
                              added["advice"] / added["-finstrument-functions"], 2)
        bench.targets.at_most("a call on two threads, 1 = on one",
                              added["advice, two threads"] / added["advice"], 1.1)


if __name__ == "__main__":
    main()

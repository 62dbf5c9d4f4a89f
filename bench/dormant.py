#!/usr/bin/env python3
"""How much slower a woven program runs while nothing is armed, beside XRay's dormant sleds."""

import sys
from statistics import geometric_mean

from harness import (ALL_WORKLOADS, EXACT, LIGHT, XRAY, Bench, Job, Workload, benchmark,
                     build_if_stale, race, run)

# Each run takes a tenth of a second or so. The best of many short runs is steadier than a long one.
ROUNDS = {"calls.c": 400, "script.c": 50, "json.cpp": 150, "image.c": 80, "toml.cpp": 80}
WOVEN = {"light": LIGHT, "branch": [*LIGHT, "--weft-gate=branch"], "exact": EXACT}


def slowdowns(bench: Bench, workload: Workload) -> dict[str, float]:
    stem = bench.scratch / workload.name
    programs = {
        "plain": build_if_stale(workload, stem.with_suffix(".plain")),
        "xray": build_if_stale(workload, stem.with_suffix(".xray"), XRAY),
        **{name: build_if_stale(workload, stem.with_suffix(f".{name}"), flags, bench.prefix)
           for name, flags in WOVEN.items()},
    }
    if len({run([program, "2"]) for program in programs.values()}) != 1:
        sys.exit(f"the builds of {workload.name} print different results")
    costs = race({name: Job([program, str(ROUNDS[workload.name])])
                  for name, program in programs.items()}, bench.repeats)
    return {name: cost.wall / costs["plain"].wall for name, cost in costs.items() if name != "plain"}


def print_row(label: str, ratios: dict[str, float]) -> None:
    print(f"{label:16}" + "".join(f"{name:>8} {ratio:.3f}" for name, ratio in ratios.items()), flush=True)


def main() -> None:
    with benchmark(__doc__) as bench:
        rows = []
        for workload in ALL_WORKLOADS:
            rows.append(slowdowns(bench, workload))
            print_row(workload.name, rows[-1])
        mean = {name: geometric_mean(row[name] for row in rows) for name in rows[0]}
        print_row("geometric mean", mean)
        overhead = {name: 100 * (ratio - 1) for name, ratio in mean.items()}
        bench.targets.at_most("light, % slower than plain", overhead["light"], 1)
        bench.targets.at_most("light, against half of XRay's %", overhead["light"], overhead["xray"] / 2)
        bench.targets.at_most("exact, times plain", mean["exact"], 1.25)


if __name__ == "__main__":
    main()

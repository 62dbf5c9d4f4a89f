#!/usr/bin/env python3
"""How much slower a woven program runs while nothing is armed, beside XRay's dormant sleds."""

import sys
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean

from harness import (ALL_WORKLOADS, EXACT, LIGHT, XRAY, Bench, Job, Words, Workload, benchmark,
                     build_if_stale, race, run)

# The best of many short runs is steadier than a long one.
ROUNDS = {"calls.c": 100, "script.c": 10, "json.cpp": 30, "image.c": 16, "toml.cpp": 16}
PEERS: dict[str, Words] = {"plain": [], "xray": XRAY}
WOVEN: dict[str, Words] = {"light": LIGHT, "exact": EXACT}
# Where code falls in cache lines matters more than a NOP, so each build is timed in four places.
SHIFTS = [0, 16, 32, 48]


def programs_of(bench: Bench, workload: Workload, variant: str) -> list[Path]:
    flags = {**PEERS, **WOVEN}[variant]
    prefix = bench.prefix if variant in WOVEN else None
    objects = [build_if_stale(replace(workload, sources=[source]),
                              bench.scratch / f"{source.stem}.{variant}.o", [*flags, "-c"], prefix)
               for source in workload.sources]
    programs = []
    for shift in SHIFTS:
        padding = bench.scratch / f"shift-{shift}{workload.sources[0].suffix}"
        if not padding.exists():
            padding.write_text(f'__asm__(".text; .p2align 6; .skip {shift}");\n')
        programs.append(build_if_stale(replace(workload, sources=[padding, *objects]),
                                       bench.scratch / f"{workload.name}.{variant}.{shift}", flags, prefix))
    return programs


def slowdowns(bench: Bench, workload: Workload) -> dict[str, float]:
    variants = {name: programs_of(bench, workload, name) for name in [*PEERS, *WOVEN]}
    if len({run([programs[0], "2"]) for programs in variants.values()}) != 1:
        sys.exit(f"the builds of {workload.name} print different results")
    # With no rounds a run is all start-up, which is taken off.
    costs = race({f"{program} {rounds}": Job([program, str(rounds)])
                  for programs in variants.values() for program in programs
                  for rounds in (0, ROUNDS[workload.name])}, bench.repeats)
    seconds = {name: sum(costs[f"{program} {ROUNDS[workload.name]}"].wall - costs[f"{program} 0"].wall
                         for program in programs)
               for name, programs in variants.items()}
    return {name: time / seconds["plain"] for name, time in seconds.items() if name != "plain"}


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
        bench.targets.at_most("exact, times plain", mean["exact"], 1.15)


if __name__ == "__main__":
    main()

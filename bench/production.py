#!/usr/bin/env python3
"""What it costs to leave a ring on, for whole programs: within overhead=3%, and with every call."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from harness import (EXACT, LIGHT, WORKLOADS, Bench, Cost, Job, Workload, benchmark, build_if_stale, measure, race,
                     run)
from programs import PROGRAMS, Program, of_workload
from tracing import folder_of, recorded_calls

BUDGET = "ring=4M,overhead=3%"
RING_BYTES = 4 << 20
SECONDS = 1.5
# Every call of this much running is first written to disk, to count them.
EVERY_CALL_SECONDS = 0.15
FLOOR_MILLIONS = 5
RECURSION = of_workload(Workload("recursion.c", [WORKLOADS / "recursion.c"]))


def job_for(bench: Bench, program: Program, binary: Path, seconds: float, options: str | None = None) -> Job:
    """Dormant without `options`."""
    name = f"{binary.name}.{len(options or '')}"
    return program.job(bench, name, [binary], seconds, {} if options is None else {"WEFT": f"trace:{options}"})


@dataclass
class Kept:
    """What a ring holds of its busiest thread."""
    seconds: float
    functions: int
    dropped: int


def kept_by(bench: Bench, job: Job) -> Kept:
    def ask(command: str) -> str:
        return run([bench.prefix / "bin/trace-dump", command, "--format=json", folder_of(job)])
    threads = [thread for process in json.loads(ask("info"))["processes"] for thread in process["threads"]]
    busiest = max(threads, key=lambda thread: int(thread["calls"]))
    report = json.loads(ask("report"))
    return Kept((busiest["end_ns"] - busiest["start_ns"]) / 1e9, len(report["functions"]), len(report["dropped"]))


def ratios(cost: Cost, base: Cost) -> str:
    return f"{cost.wall / base.wall:.3f} in wall time and {cost.cpu / base.cpu:.3f} in CPU time"


def check_budget(bench: Bench, program: Program) -> None:
    plain, light = program.built(bench), program.built(bench, "light", LIGHT)
    exact = program.built(bench, "exact", EXACT)
    jobs = {"plain": job_for(bench, program, plain, SECONDS),
            "light": job_for(bench, program, light, SECONDS, BUDGET),
            "light dormant": job_for(bench, program, light, SECONDS),
            "exact": job_for(bench, program, exact, SECONDS, BUDGET),
            "exact dormant": job_for(bench, program, exact, SECONDS)}
    costs = race(jobs, bench.repeats)
    kept = kept_by(bench, jobs["light"])
    print(f"{program.name}, {costs['plain'].wall:.2f} s: light is {ratios(costs['light'], costs['plain'])}, "
          f"and {ratios(costs['light'], costs['light dormant'])} to its dormant run; "
          f"exact is {ratios(costs['exact'], costs['exact dormant'])}; "
          f"the ring shows {kept.functions} functions, and {kept.dropped} were dropped")
    for name, base in ("light", "plain"), ("exact", "exact dormant"):
        bench.targets.at_most(f"{program.name}, {name} within the budget, times {base}",
                              max(costs[name].wall / costs[base].wall, costs[name].cpu / costs[base].cpu), 1.03)
    bench.targets.at_least(f"{program.name}, seconds of history", kept.seconds, 1)


def check_every_call(bench: Bench, program: Program) -> None:
    light = program.built(bench, "light", LIGHT)
    counted = job_for(bench, program, light, EVERY_CALL_SECONDS, "all")
    measure(counted)
    calls = recorded_calls(bench, counted)
    shutil.rmtree(folder_of(counted))
    floor = build_if_stale(Workload("floor", [WORKLOADS / "clock_floor.c"]), bench.scratch / "floor")
    jobs = {"plain": job_for(bench, program, program.built(bench), EVERY_CALL_SECONDS),
            "ring": job_for(bench, program, light, EVERY_CALL_SECONDS, "ring=4M"),
            "floor": Job([floor, str(FLOOR_MILLIONS)])}
    costs = race(jobs, bench.repeats)
    call_ns = 1e9 * (costs["ring"].cpu - costs["plain"].cpu) / calls
    floor_ns = 1e3 * costs["floor"].cpu / FLOOR_MILLIONS
    print(f"{program.name}, {calls / 1e6:.1f} M calls: {call_ns:.1f} ns of CPU each, and a floor is {floor_ns:.1f}")
    bench.targets.at_most(f"{program.name}, a call into a ring, in clock floors", call_ns / floor_ns, 0.25)
    # The buffer that is being filled makes this up to 3% too high.
    bench.targets.at_most(f"{program.name}, bytes of ring a call", RING_BYTES / recorded_calls(bench, jobs["ring"]), 16)


def main() -> None:
    with benchmark(__doc__, selects=True) as bench:
        for program in PROGRAMS:
            if bench.wants(program.name):
                check_budget(bench, program)
        for program in *PROGRAMS, RECURSION:
            if bench.wants(program.name):
                check_every_call(bench, program)


if __name__ == "__main__":
    main()

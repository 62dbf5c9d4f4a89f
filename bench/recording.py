#!/usr/bin/env python3
"""What recording a call adds, beside uftrace, XRay and two bare reads of the cycle counter."""

import sys
from dataclasses import dataclass
from statistics import geometric_mean

from harness import (ALL_WORKLOADS, CALLS, EXACT, IMAGE, JSON, LIGHT, SCRIPT, WORKLOADS, XRAY, Bench, Job,
                     Workload, benchmark, build_if_stale, emptier, measure, race, run)
from tracing import recorded_calls, run_job, trace_bytes, traced

# Each is several million calls. check_short_run has what starting and finishing cost.
ROUNDS = {"calls.c": 30, "script.c": 12, "json.cpp": 30, "image.c": 600, "toml.cpp": 20}
SHORT_ROUNDS = 30
FLOOR = Workload("floor", [WORKLOADS / "clock_floor.c"])
FLOOR_MILLIONS = 5
THREADS = Workload("threads.c", [WORKLOADS / "threads.c"], ["-pthread"])
RING = "ring=1M"
# uftrace's -pg build cannot follow the exceptions in the C++ workloads.
UFTRACE = {False: ["-pg"], True: ["-finstrument-functions-after-inlining"]}
COLUMNS = ["exact", "light", "ring", "uftrace", "xray", "floor"]
WEAVINGS = {"exact": EXACT, "light": LIGHT}

Row = dict[str, float]


@dataclass
class CallCosts:
    """The nanoseconds that each job adds to a call."""
    wall: Row
    cpu: Row
    bytes: float  # in Weft's larger trace


def rival(weaving: str) -> str:
    """The name of the job that the Weft of --against runs."""
    return f"{weaving}-rival"


def jobs_for(bench: Bench, workload: Workload, round_count: int) -> dict[str, Job]:
    stem = bench.scratch / workload.name
    xray_flags = [*XRAY, WORKLOADS / "xray_fdr.cpp", "-lstdc++"]
    programs = {
        "plain": build_if_stale(workload, stem.with_suffix(".plain")),
        "exact": build_if_stale(workload, stem.with_suffix(".exact"), EXACT, bench.prefix),
        "light": build_if_stale(workload, stem.with_suffix(".light"), LIGHT, bench.prefix),
        "uftrace": build_if_stale(workload, stem.with_suffix(".uftrace"), UFTRACE[workload.is_cxx]),
        "xray": build_if_stale(workload, stem.with_suffix(".fdr"), xray_flags),
    }
    rounds = str(round_count)
    peers = bench.scratch / "peers"
    jobs = {
        "plain": Job([programs["plain"], rounds]),
        "exact": traced(bench, "exact", [programs["exact"], rounds]),
        "light": traced(bench, "light", [programs["light"], rounds]),
        "ring": traced(bench, "ring", [programs["light"], rounds], RING),
        "uftrace": Job(["uftrace", "record", "--no-libcall", "--no-event", programs["uftrace"], rounds],
                       cwd=peers, before=emptier(peers)),
        "xray": Job([programs["xray"], rounds], cwd=peers, before=emptier(peers)),
        "floor": Job([build_if_stale(FLOOR, bench.scratch / "floor"), str(FLOOR_MILLIONS)]),
    }
    if len({run_job(jobs[name]) for name in ("plain", "exact", "light", "ring")}) != 1:
        sys.exit(f"{workload.name} prints something else when it is traced")
    if bench.against:
        for weaving, flags in WEAVINGS.items():
            program = build_if_stale(workload, stem.with_suffix(f".{rival(weaving)}"), flags, bench.against)
            jobs[rival(weaving)] = traced(bench, rival(weaving), [program, rounds])
    return jobs


def call_costs(bench: Bench, workload: Workload) -> CallCosts:
    jobs = jobs_for(bench, workload, ROUNDS[workload.name])
    costs = race(jobs, bench.repeats)
    plain, floor = costs.pop("plain"), costs.pop("floor")
    # The peers hook the calls that survive inlining, as light weaving does.
    calls = dict.fromkeys(costs, recorded_calls(bench, jobs["light"]))
    calls["exact"] = calls[rival("exact")] = recorded_calls(bench, jobs["exact"])
    wall = {name: 1e9 * (cost.wall - plain.wall) / calls[name] for name, cost in costs.items()}
    cpu = {name: 1e9 * (cost.cpu - plain.cpu) / calls[name] for name, cost in costs.items()}
    wall["floor"], cpu["floor"] = 1e3 * floor.wall / FLOOR_MILLIONS, 1e3 * floor.cpu / FLOOR_MILLIONS
    size = max(trace_bytes(jobs[name]) / calls[name] for name in WEAVINGS)
    print(f"{workload.name}: {calls['light'] / 1e6:.1f} M calls, {size:.2f} bytes a call", flush=True)
    return CallCosts(wall, cpu, size)


def print_with_mean(title: str, rows: dict[str, Row]) -> Row:
    """Print a table with a row for each workload, and return the geometric mean of its rows."""
    columns = [*COLUMNS, *(name for name in rows[CALLS.name] if name not in COLUMNS)]
    mean = {name: geometric_mean(row[name] for row in rows.values()) for name in columns}
    print(f"{title:15}" + "".join(f"{name:>12}" for name in columns))
    for label, row in {**rows, "mean": mean}.items():
        print(f"{label:15}" + "".join(f"{row[name]:12.2f}" for name in columns))
    return mean


def check_wall_time(bench: Bench, rows: dict[str, Row]) -> None:
    mean = print_with_mean("wall ns a call", rows)
    first = rows[CALLS.name]
    bench.targets.at_most("exact on calls.c, times the clock floor", first["exact"] / first["floor"], 1.3)
    bench.targets.at_most("exact on calls.c, times the faster peer",
                          first["exact"] / min(first["uftrace"], first["xray"]), 0.25)
    bench.targets.at_most("light, times the clock floor", mean["light"] / mean["floor"], 1.15)
    bench.targets.at_most("light, times the faster peer",
                          mean["light"] / min(mean["uftrace"], mean["xray"]), 0.25)
    bench.targets.at_most("light ring, times the clock floor", mean["ring"] / mean["floor"], 0.4)
    if bench.against:
        for weaving in WEAVINGS:
            bench.targets.at_most(f"{weaving}, times the rival's wall time",
                                  mean[weaving] / mean[rival(weaving)], 1)


def check_cpu_time(bench: Bench, rows: dict[str, Row]) -> None:
    mean = print_with_mean("CPU ns a call", rows)
    for weaving in WEAVINGS:
        bench.targets.at_most(f"{weaving}, CPU with the writer's, times the clock floor",
                              mean[weaving] / mean["floor"], 1.2)


def check_overhead(bench: Bench) -> None:
    costs = {workload.name: call_costs(bench, workload) for workload in ALL_WORKLOADS}
    for workload in CALLS, SCRIPT, JSON:
        bench.targets.at_most(f"bytes a call on {workload.name}", costs[workload.name].bytes, 1)
    check_wall_time(bench, {name: each.wall for name, each in costs.items()})
    check_cpu_time(bench, {name: each.cpu for name, each in costs.items()})


def check_short_run(bench: Bench) -> None:
    jobs = jobs_for(bench, IMAGE, SHORT_ROUNDS)
    costs = race(jobs, bench.repeats)
    added = {name: 1000 * (costs[name].wall - costs["plain"].wall)
             for name in ("light", "ring", "uftrace", "xray", rival("light")) if name in costs}
    print(f"ms added to a run of {1000 * costs['plain'].wall:.0f} ms and "
          f"{recorded_calls(bench, jobs['light']):,} calls: "
          + ", ".join(f"{name} {milliseconds:.1f}" for name, milliseconds in added.items()))
    bench.targets.at_most("a short run, times the faster peer",
                          added["light"] / min(added["uftrace"], added["xray"]), 0.5)
    if bench.against:
        bench.targets.at_most("a short run, times what the rival adds",
                              added["light"] / max(added[rival("light")], 0.001), 1)


def check_memory(bench: Bench) -> None:
    program = bench.scratch / "calls.exact"
    plain = measure(Job([bench.scratch / "calls.plain"])).peak_kib
    short, long = (measure(traced(bench, "memory", [program, str(rounds)])).peak_kib - plain
                   for rounds in (40, 400))
    print(f"extra memory: {short} KiB, and {long} KiB in a run ten times as long")
    # The pool of buffers reaches its limit sooner or later, as the writer happens to be scheduled.
    bench.targets.at_most("extra memory at ten times the length, times", long / short, 1.25)


def check_two_threads(bench: Bench) -> None:
    plain = build_if_stale(THREADS, bench.scratch / "threads.plain")
    light = build_if_stale(THREADS, bench.scratch / "threads.light", LIGHT, bench.prefix)
    jobs = {}
    for count in "12":
        jobs[f"plain{count}"] = Job([plain, "100", count])
        jobs[f"ring{count}"] = traced(bench, "threads", [light, "100", count], RING)
    costs = race(jobs, bench.repeats)
    added = {count: costs[f"ring{count}"].wall - costs[f"plain{count}"].wall for count in "12"}
    print(f"two threads, untraced: {costs['plain2'].wall / costs['plain1'].wall:.2f} times one")
    bench.targets.at_most("a call on two threads, times one", added["2"] / added["1"], 1.1)


def main() -> None:
    with benchmark(__doc__, compares=True) as bench:
        print(run(["uftrace", "--version"]).split(" (")[0])
        check_overhead(bench)
        check_short_run(bench)
        check_memory(bench)
        check_two_threads(bench)


if __name__ == "__main__":
    main()

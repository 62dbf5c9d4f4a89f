#!/usr/bin/env python3
"""Checks that recording and advice grow no faster than their work, through WEFT and both APIs."""

import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

from growth import check_growth
from harness import LIGHT, WORKLOADS, Bench, Job, Workload, benchmark, build_if_stale, emptier

LOADS = Workload("loads.cpp", [WORKLOADS / "loads.cpp"], ["-std=c++20", "-pthread"])
SHAPES = Workload("shapes.cpp", [WORKLOADS / "shapes.cpp"], ["-pthread"])
# under= takes the route that all advice takes, and the others have shortcuts.
SETTINGS = {"dormant": "", "trace": "trace:dir=traces", "ring": "trace:ring=1M,dir=traces",
            "min=": "trace:min=1us,dir=traces", "under=": "trace:under=all,dir=traces"}
USUAL_LIBRARIES = 200


def under_each_setting(bench: Bench, program: Callable[[int], list[str | Path]]
                       ) -> Callable[[int], Mapping[str, Job]]:
    def jobs(size: int) -> dict[str, Job]:
        command = program(size)
        return {name: Job(command, {"WEFT": setting}, bench.scratch, emptier(bench.scratch / "traces"))
                for name, setting in SETTINGS.items()}
    return jobs


def program_of_functions(bench: Bench, count: int) -> list[str | Path]:
    source = bench.scratch / f"called-{count}.c"
    if not source.exists():
        source.write_text("".join(f"void f{i}(void) {{}}\n" for i in range(count))
                          + "void (*all[])(void) = {" + "".join(f"f{i}," for i in range(count)) + "0};\n"
                          + "int main(void) { for (int i = 0; all[i]; ++i) all[i](); }\n")
    return [build_if_stale(Workload(source.name, [source], ["-O0"]), source.with_suffix(""), LIGHT,
                           bench.prefix)]


def make_plugins(bench: Bench, count: int) -> None:
    folder = bench.scratch / "plugins"
    emptier(folder)()
    source = folder / "plugin.c"
    source.write_text("int puts(const char *);\nvoid run(void) { puts(\"\"); }\n")
    plugin = build_if_stale(Workload(source.name, [source], ["-shared", "-fPIC"]), folder / "plugin",
                            prefix=bench.prefix)
    for number in range(count):
        shutil.copy(plugin, folder / f"{number}.so")


def check_recording(bench: Bench, loads: Path) -> None:
    shapes = build_if_stale(SHAPES, bench.scratch / "shapes", prefix=bench.prefix)
    make_plugins(bench, 10 * USUAL_LIBRARIES)
    for program, kind, unit, usual in [
        (loads, "calls", "calls", 1_000_000),
        (shapes, "deep", "calls deep", 40_000),
        (shapes, "paths", "distinct paths", 500_000),
        (shapes, "threads", "threads in turn", 500),
        (loads, "live-threads", "threads at once", 200),
        (shapes, "processes", "processes", 50),
        (loads, "fibers", "fibers", 1000),
        (loads, "jumps", "long jumps", 100_000),
        (loads, "libraries", "libraries at once", USUAL_LIBRARIES),
        (loads, "reloads", "loads of one library", 500),
    ]:
        check_growth(bench, unit, 1, usual,
                     under_each_setting(bench, lambda size: [program, kind, str(size)]))
    check_growth(bench, "functions", 1, 10_000,
                 under_each_setting(bench, lambda size: program_of_functions(bench, size)))


def check_api(bench: Bench, loads: Path) -> None:
    folder = bench.scratch / "traces"
    for kinds, unit, usual in [
        (["c-advice", "before", "instead", "mock"], "advised calls", 1_000_000),
        (["c-attachments", "mocks", "trace-switches"], "attachments", 2000),
        (["snapshots"], "snapshots", 50),
    ]:
        check_growth(bench, unit, 1, usual, lambda size: {
            kind: Job([loads, kind, str(size)], cwd=folder, before=emptier(folder)) for kind in kinds})


def main() -> None:
    with benchmark(__doc__) as bench:
        loads = build_if_stale(LOADS, bench.scratch / "loads", prefix=bench.prefix)
        check_recording(bench, loads)
        check_api(bench, loads)


if __name__ == "__main__":
    main()

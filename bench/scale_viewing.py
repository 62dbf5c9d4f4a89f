#!/usr/bin/env python3
"""Checks that every command, filter and format of trace-dump grows no faster than its trace."""

import json
from functools import cache, partial
from pathlib import Path

from growth import check_growth
from harness import WORKLOADS, Bench, Job, Workload, benchmark, build_if_stale, run
from viewing import EXPORTS, record

# What there is more of, with a tiny number and a usual one.
SHAPES = [("calls", 16, 100_000), ("functions", 10, 3000), ("paths", 10, 30_000), ("deep", 10, 20_000),
          ("threads", 1, 300), ("threads at once", 2, 100), ("processes", 1, 150), ("objects", 1, 5000),
          ("exceptions", 1, 5000)]

COMMANDS = ["info", "info --verify", "stack", "objects", "objects -F shop", "graph", "graph -f all",
            "report", "report --format=json", "report --format=csv", "report --by class",
            "report --by thread", "report -f all",
            "replay", "replay --no-fold --time --source", "replay --by-thread",
            "replay --where count==7321", "replay --object Cart#1", "replay --exception Failure",
            "report -F descend,branch,shop,*::run", "report -N leaf", "report -H descend",
            "replay -C leaf", "replay -C exception:Failure", "replay -D 3", "replay -t 1us",
            "replay --tid {pid}", "replay --from {middle}ns", "stack --to {middle}ns",
            *(f"export --format={name}" for name in [*EXPORTS, "events"])]


@cache
def build_shapes(prefix: Path, scratch: Path, functions: int) -> Path:
    """The functions are in classes of ten, and woven light because that compiles sooner."""
    source = scratch / f"functions-{functions}.cpp"
    if not source.exists():
        classes = [f"Part{index}" for index in range(functions // 10)]
        methods = "".join(f"static void step{index}() {{ step{index + 1}(); }} " for index in range(8))
        source.write_text(
            "namespace many {\n" +
            "".join(f"struct {name} {{ static void run() {{ step0(); }} {methods}static void step8() {{}} }};\n"
                    for name in classes) +
            "}\nvoid callEach() {\n" + "".join(f"many::{name}::run();\n" for name in classes) + "}\n")
    return build_if_stale(Workload("shapes", [WORKLOADS / "shapes.cpp", source]), source.with_suffix(""),
                          ["-O0", "-pthread", "--weft-light=namespace:many"], prefix)


def jobs_for(bench: Bench, shape: str, size: int) -> dict[str, Job]:
    viewer = bench.prefix / "bin/trace-dump"
    program = build_shapes(bench.prefix, bench.scratch, size if shape == "functions" else 10)
    trace, other = (record(bench, "-".join(words), [program, *words], "trace:values=class:Cart")
                    for words in ([shape, str(size)], [shape, str(size), "differ"]))
    first = json.loads(run([viewer, "info", "--format=json", trace]))["processes"][0]
    jobs = {command: Job([viewer, *command.format(pid=first["pid"], middle=first["end_ns"] // 2).split(), trace])
            for command in COMMANDS}
    jobs["diff of equal runs"] = Job([viewer, "diff", trace, trace])
    jobs["diff of runs that differ late"] = Job(["sh", "-c", '"$@"; test $? = 1', "-", viewer, "diff", trace, other])
    return jobs


def main() -> None:
    with benchmark(__doc__) as bench:
        for shape, tiny, usual in SHAPES:
            check_growth(bench, shape, tiny, usual, partial(jobs_for, bench, shape))


if __name__ == "__main__":
    main()

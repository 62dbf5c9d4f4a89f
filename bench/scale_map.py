#!/usr/bin/env python3
"""Checks how `weft map`, <weft/code.h> and `sample` grow with functions, units, inlining,
libraries and threads."""

import json
import shutil
from pathlib import Path

from growth import check_growth
from harness import CLANG, WORKLOADS, Bench, Job, Words, Workload, benchmark, build_if_stale, run

CLIENT = Workload("code_map.c", [WORKLOADS / "code_map.c"])


def source_text(functions: int, depth: int) -> str:
    """Each function holds a chain of inlined copies, which needs no optimiser."""
    lines = ["static _Thread_local volatile int sink;", "#define inner0()"]
    lines += [f"static inline __attribute__((always_inline)) void inner{level}(void) "
              f"{{ sink = {level}; inner{level - 1}(); }}" for level in range(1, depth + 1)]
    lines += [f"static void work{number}(void) {{ inner{depth}(); }}" for number in range(functions)]
    table = "".join(f"work{number}, " for number in range(functions))
    return "\n".join([*lines, f"__attribute__((weak)) void (*functions[])(void) = {{{table}0}};\n"])


def library(bench: Bench, functions: int, depth: int = 2, units: int = 1) -> Path:
    output = bench.scratch / f"map-{functions}-{depth}-{units}.so"
    if not output.exists():
        source, unit = output.with_suffix(".c"), output.with_suffix(".o")
        source.write_text(source_text(functions, depth))
        run([CLANG, "-g", "-fPIC", "-c", source, "-o", unit])
        run([CLANG, "-shared", "-fuse-ld=lld", *[unit.name] * units, "-o", output], cwd=bench.scratch)
    return output


def command_jobs(bench: Bench, binary: Path) -> dict[str, Job]:
    command: Words = [bench.prefix / "bin/weft", "map", binary]
    regions = json.loads(run([*command, "--format=json"]))["regions"]
    addresses = binary.with_suffix(".addresses")
    addresses.write_text("".join(f"{region['start'] + region['size'] // 2}\n"
                                 for region in regions if region["inlined_into"] is None))
    forms = ["--format=tree", "--lines", "--lines --format=json", "--inlined", "--inside work1*"]
    jobs = {f"weft map {form}": Job([*command, *form.split()]) for form in forms}
    for form in ("--format=tree", "--format=json"):
        jobs[f"weft map - {form}"] = Job(["sh", "-c", 'exec "$@" < "$0"', addresses, *command, "-", form])
    return jobs


def process_jobs(bench: Bench, libraries: Words, threads: int = 1) -> dict[str, Job]:
    client = build_if_stale(CLIENT, bench.scratch / "code_map", ["-g", "--weft-light"], bench.prefix)
    jobs = {mode: Job([client, mode, str(threads), *libraries]) for mode in ("subscribe", "look-up", "run")}
    for form in ("report", "folded"):
        jobs[f"sample, {form}"] = Job(jobs["run"].command, {"WEFT": f"sample:format={form}"})
    return jobs


def all_jobs(bench: Bench, binary: Path) -> dict[str, Job]:
    return command_jobs(bench, binary) | process_jobs(bench, [binary])


def copies(original: Path, count: int) -> list[Path]:
    return [shutil.copy(original, original.with_name(f"copy{number}.so")) for number in range(count)]


def main() -> None:
    with benchmark(__doc__) as bench:
        check_growth(bench, "functions", 2, 3000, lambda size: all_jobs(bench, library(bench, size)))
        check_growth(bench, "compilation units", 1, 300,
                     lambda size: command_jobs(bench, library(bench, 10, units=size)))
        check_growth(bench, "levels of inlining", 1, 20,
                     lambda size: all_jobs(bench, library(bench, 400, depth=size)))
        check_growth(bench, "libraries", 1, 100,
                     lambda size: process_jobs(bench, copies(library(bench, 10), size)))
        check_growth(bench, "threads", 1, 100,
                     lambda size: process_jobs(bench, [library(bench, 100)], size))


if __name__ == "__main__":
    main()

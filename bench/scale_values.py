#!/usr/bin/env python3
"""Values, exceptions, marks, blocks, log, profile and inject, each at three sizes."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from growth import check_growth
from harness import WORKLOADS, Bench, Job, Workload, benchmark, build_if_stale, emptier

ASPECTS = {
    "values": "trace:values=all",
    "raised limits": "trace:values=all,max-text=7000,max-items=7000,max-depth=8",
    "log": "log:values=all,to=text",
    "profile": "profile:to=text",
    "inject": "inject:step,step_*,return=1,every=2",
}
# The program itself asks for these.
WAYS = {"block": "", "formatter": ASPECTS["values"]}

# The workload's kind, its usual size, and the features to time on it.
KINDS = [
    ("steps", 500_000, ["values", "profile", "inject", "block"]),
    ("steps", 10_000, ["log"]),
    ("orders", 10_000, ["values", "log", "formatter"]),
    ("large", 5_000, ["values", "raised limits"]),
    ("threads", 100, ["values", "log", "profile"]),
    ("deep", 5_000, ["values", "log", "profile", "block"]),
    ("deep throw", 2_000, ["values", "log", "profile", "block"]),
    ("throws", 2_000, ["values", "log"]),
    ("marks", 5_000, ["values", "log"]),
    ("objects", 30_000, ["values", "block"]),
    ("blocks", 10_000, ["alone"]),
]


def job(bench: Bench, feature: str, *command: str | Path) -> Job:
    out = bench.scratch / "out"
    return Job([*command, *([feature] if feature in WAYS else [])],
               {"WEFT": (ASPECTS | WAYS).get(feature, "")}, out, emptier(out))


def kind_jobs(bench: Bench, kind: str, features: list[str], size: int) -> Mapping[str, Job]:
    program = build_if_stale(Workload("scale", [WORKLOADS / "scale_values.cpp"], ["-pthread"]),
                             bench.scratch / "scale", prefix=bench.prefix)
    return {feature: job(bench, feature, program, kind, str(size)) for feature in features}


def generated(bench: Bench, name: str, text: str) -> Path:
    source = bench.scratch / name
    if not source.exists():
        source.write_text(text)
    return build_if_stale(Workload(name, [source], ["-O0"]), source.with_suffix(""), prefix=bench.prefix)


def function_jobs(bench: Bench, count: int) -> Mapping[str, Job]:
    program = generated(bench, f"functions{count}.c", "\n".join([
        "#include <weft/weft.h>",
        "struct Point { int x, y; };",
        *(f"int step_{i}(struct Point at, const char *name) {{ return at.x; }}" for i in range(count)),
        "void all(void *unused) {",
        *(f'  step_{i}((struct Point){{1, 2}}, "pear");' for i in range(count)),
        "}",
        "int main(int argc, char **argv) { return argc > 1 ? !weft_trace_block(all, 0, 0) : (all(0), 0); }"]))
    return {feature: job(bench, feature, program) for feature in ["values", "log", "profile", "inject", "block"]}


def type_jobs(bench: Bench, count: int) -> Mapping[str, Job]:
    program = generated(bench, f"types{count}.cpp", "\n".join([
        *(f"namespace app::part{i} {{ struct Error {{}}; void fail() {{ throw Error(); }} }}" for i in range(count)),
        "void (*const all[])() = {", *(f"app::part{i}::fail," for i in range(count)), "};",
        "int main() { for (auto fail : all) try { fail(); } catch (...) {} }"]))
    return {"values": job(bench, "values", program)}


def main() -> None:
    with benchmark(__doc__) as bench:
        for kind, usual, features in KINDS:
            check_growth(bench, kind, 1, usual, partial(kind_jobs, bench, kind, features))
        check_growth(bench, "functions", 1, 1_000, partial(function_jobs, bench))
        check_growth(bench, "types thrown", 1, 500, partial(type_jobs, bench))


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Times matching 20 terms against 100,000 sites at start-up, beside `nm -C` on the same binary."""

from pathlib import Path

from harness import Bench, Job, benchmark, emptier, race, run

UNITS, CLASSES, METHODS = 20, 250, 20

MIXED = """
app3::net::Widget17::handle3, app7::net::Widget2*, *::Widget11::update*, *Widget200*flush*,
*::render7(int), class:app1::net::Widget5, class:app2::net::Widget240+, class:*::Widget77,
namespace:app19::io, file:unit4.cpp&*::parse1, file:src/*&*::Widget9::*, module:unit5*&*::Widget1::*,
tag:hot, app9::net::Widget3::*, *::Widget123::flush4, *dget42::*, _ZN5app104main*, main, -system,
-*::handle13
"""
TERMS = {
    "mixed terms": " ".join(MIXED.split()),
    "leading wildcards": ",".join(f"*::Widget{index}*::flush*" for index in range(200, 220)),
}


def source(unit: int) -> str:
    verbs = ["update", "parse", "render", "handle", "flush"]
    methods = [f"{verbs[index % len(verbs)]}{index}" for index in range(METHODS)]
    lines = [f"namespace app{unit}::net {{", "struct Base {};"]
    for index in range(CLASSES):
        base = f"Widget{index - 1}" if index % 4 else "Base"
        lines.append(f"struct Widget{index} : {base} {{ {' '.join(f'void {m}(int);' for m in methods)} }};")
        lines += [f"void Widget{index}::{method}(int) {{}}" for method in methods]
    # Leaving at once keeps the report of unmatched terms, which is no part of start-up, out of it.
    main = '#include <unistd.h>\nint main() { _exit(0); }' if unit == 0 else ""
    return "\n".join([*lines, "}", main, ""])


def build_program(bench: Bench) -> Path:
    program = bench.scratch / "program"
    compiler = bench.prefix / "bin/weft-c++"
    objects = [bench.scratch / f"src/unit{unit}.o" for unit in range(UNITS)]
    for unit, output in enumerate(objects):
        if not output.exists():
            output.parent.mkdir(exist_ok=True)
            output.with_suffix(".cpp").write_text(source(unit))
            run([compiler, "-O0", "-c", output.with_suffix(".cpp"), "-o", output])
    run([compiler, "-fuse-ld=lld", *objects, "-o", program])
    return program


def main() -> None:
    with benchmark(__doc__) as bench:
        program = build_program(bench)
        sites = len(run([bench.prefix / "bin/weft", "sites", program]).splitlines())
        bench.targets.at_least("sites", sites, 100_000)

        traces = bench.scratch / "traces"
        jobs = {"nm": Job(["nm", "-C", program]), "dormant": Job([program])}
        for name, terms in TERMS.items():
            jobs[name] = Job([program], {"WEFT": f'trace:{terms},dir="{traces}"'}, before=emptier(traces))
        costs = race(jobs, bench.repeats)
        print(", ".join(f"{name} {cost.wall * 1000:.1f} ms" for name, cost in costs.items()))
        # All that tracing adds to start-up counts, not the matching alone.
        for name in TERMS:
            added = costs[name].wall - costs["dormant"].wall
            bench.targets.at_most(f"start-up with 20 {name}, over nm -C", added / costs["nm"].wall, 0.1)


if __name__ == "__main__":
    main()

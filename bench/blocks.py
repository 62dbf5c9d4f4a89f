#!/usr/bin/env python3
"""Traced blocks in a program of 10,000 functions, the return to dormant cost, and exceptions."""

from harness import ROOT, Words, Workload, benchmark, build_if_stale, run

FUNCTIONS = 10_000


def main() -> None:
    with benchmark(__doc__) as bench:
        others = bench.scratch / "others.c"
        if not others.exists():
            others.write_text("".join(f"int f{i}(int n) {{ return n + {i}; }}\n" for i in range(FUNCTIONS)))
        # These functions never run, so they are not optimised.
        unused = build_if_stale(Workload("others", [others], ["-O0", "-c"]), bench.scratch / "others.o",
                                prefix=bench.prefix)
        workload = Workload("blocks", [ROOT / "bench/workloads/blocks.cpp"], [unused])
        exact = build_if_stale(workload, bench.scratch / "blocks", prefix=bench.prefix)
        light = build_if_stale(workload, bench.scratch / "blocks-light", ["--weft-light"], bench.prefix)

        # Each is a command and its aspects.
        jobs: dict[str, tuple[Words, str]] = {
            kind: ([exact, kind], "") for kind in ["first block", "block", "call in a block"]}
        dormant: dict[str, Words] = {kind: [exact, kind] for kind in ["call", "throw", "jump", "mark"]}
        dormant["light call"] = [light, "call"]
        for name, command in dormant.items():
            jobs[name] = (command, "")
            jobs[f"{name} after a block"] = ([*command, "after"], "")
        trace = f"trace:dir={bench.scratch}"
        jobs["call outside under="] = ([exact, "call"], f"{trace},under=Cart::fill")
        jobs["throw, traced"] = ([exact, "throw"], trace)
        rounds = [{name: float(run(command, {"WEFT": aspects})) for name, (command, aspects) in jobs.items()}
                  for _ in range(bench.repeats)]
        fastest = {name: min(times[name] for times in rounds) for name in jobs}
        for name, nanoseconds in fastest.items():
            print(f"{name}: {nanoseconds:,.1f} ns")
        pairs = {f"{name} after a block": name for name in dormant} | {"call outside under=": "call"}
        for name, base in pairs.items():
            bench.targets.at_most(f"{name}, times a dormant one", fastest[name] / fastest[base], 1.1)


if __name__ == "__main__":
    main()

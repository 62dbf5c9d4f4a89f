#!/usr/bin/env python3
"""Traced blocks in a program of 10,000 functions, the return to dormant cost, and exceptions."""

from harness import ROOT, Workload, benchmark, build_if_stale, run

FUNCTIONS = 10_000


def main() -> None:
    with benchmark(__doc__) as bench:
        others = bench.scratch / "others.c"
        if not others.exists():
            others.write_text("".join(f"int f{i}(int n) {{ return n + {i}; }}\n" for i in range(FUNCTIONS)))
        # These functions never run, so they are not optimised.
        unused = build_if_stale(Workload("others", [others], ["-O0", "-c"]), bench.scratch / "others.o",
                                prefix=bench.prefix)
        program = build_if_stale(Workload("blocks", [ROOT / "bench/workloads/blocks.cpp"], [unused]),
                                 bench.scratch / "blocks", prefix=bench.prefix)

        trace = f"trace:dir={bench.scratch}"
        kinds = ["first block", "block", "call in a block", "call", "call after a block", "throw"]
        jobs = {kind: (kind, "") for kind in kinds}
        jobs["call outside under="] = ("call", f"{trace},under=Cart::fill")
        jobs["throw, traced"] = ("throw", trace)
        rounds = [{name: float(run([program, kind], {"WEFT": aspects})) for name, (kind, aspects) in jobs.items()}
                  for _ in range(bench.repeats)]
        fastest = {name: min(times[name] for times in rounds) for name in jobs}
        for name, nanoseconds in fastest.items():
            print(f"{name}: {nanoseconds:,.1f} ns")
        for name in ["call after a block", "call outside under="]:
            bench.targets.at_most(f"{name}, times a dormant call", fastest[name] / fastest["call"], 1.1)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""`weft profile` on whole programs: its counts beside a trace's, its shares beside perf's, and its cost."""

import json
import subprocess
from collections import Counter
from collections.abc import Container
from pathlib import Path
from typing import Any

from harness import EXACT, LIGHT, Bench, Job, Words, benchmark, measure, race, run
from programs import PROGRAMS, Program
from tracing import folder_of, report_rows

COUNTED_SECONDS, TIMED_SECONDS, PERF_SECONDS = 0.03, 1, 2
SAMPLED_SECONDS = {"light": 6, "exact": 2}
POINTS_ALLOWED = {"light": 4, "exact": 8}
# Some programs seed their hashes from addresses.
SAME_ADDRESSES: Words = ["setarch", "--addr-no-randomize"]


def profiled(bench: Bench, program: Program, binary: Path, seconds: float, launch: Words = ()) -> Job:
    command: Words = [*launch, bench.prefix / "bin/weft", "profile", "--format=json", "-o", "profile", binary]
    return program.job(bench, "profile", command, seconds)


def profile_of(job: Job) -> list[dict[str, Any]]:
    measure(job)
    rows: list[dict[str, Any]] = json.loads((folder_of(job) / "profile").read_text())["functions"]
    return rows


def sum_by_symbol(rows: list[dict[str, Any]], key: str) -> Counter[str]:
    sums: Counter[str] = Counter()
    for row in rows:
        sums[row["symbol"]] += row[key] or 0
    return sums


def check_counts(bench: Bench, program: Program, weaving: str, binary: Path) -> None:
    """Only a function that four traces agree on has one right count."""
    def traced_counts() -> Counter[str]:
        job = program.job(bench, "profile", [*SAME_ADDRESSES, binary], COUNTED_SECONDS, {"WEFT": "trace"})
        measure(job)
        return sum_by_symbol(report_rows(bench, job), "calls")

    traces = [traced_counts(), traced_counts()]
    found = sum_by_symbol(profile_of(profiled(bench, program, binary, COUNTED_SECONDS, SAME_ADDRESSES)), "calls")
    traces += [traced_counts(), traced_counts()]
    # A server's event loop turns more often when its calls are cheaper.
    fewest = 1000 if program.client else 0
    steady = {symbol: calls for symbol, calls in traces[0].items()
              if calls >= fewest and all(trace[symbol] == calls for trace in traces)}
    wrong = [symbol for symbol, calls in steady.items() if found[symbol] != calls]
    for symbol in wrong[:5]:
        print(f"  trace {steady[symbol]}  profile {found[symbol]}  {symbol[:70]}")
    bench.targets.at_most(f"{program.name}, {weaving}: wrong counts, of {len(steady)} functions", len(wrong), 0)


def function_addresses(binary: Path) -> dict[str, int]:
    lines = (line.split() for line in run(["nm", "--defined-only", binary]).splitlines())
    return {name: int(address, 16) for address, kind, name in lines if kind in "tTwW"}


def perf_samples(bench: Bench, program: Program, plain: Path) -> Counter[tuple[str, ...]]:
    """The samples in the program's own code, by the functions there, innermost first."""
    job = program.job(bench, "profile", ["perf", "record", "-q", "-e", "cpu-clock:u", "-F", "5000", "-o", "data",
                                         plain], PERF_SECONDS)
    measure(job)
    starts = function_addresses(plain)
    script = run(["perf", "script", "-i", folder_of(job) / "data", "-F", "ip,sym,symoff,dso", "--no-demangle"])
    places = Counter(line.split()[1].partition("+")[::2] for line in script.splitlines()
                     if line.endswith(f"({plain})"))
    known = [(symbol, offset) for symbol, offset in places if symbol in starts]
    answers = subprocess.run(["llvm-symbolizer-22", "--output-style=JSON", "--no-demangle", f"--obj={plain}"],
                             input="".join(f"{starts[symbol] + int(offset, 16):#x}\n" for symbol, offset in known),
                             capture_output=True, text=True, check=True).stdout.splitlines()
    samples: Counter[tuple[str, ...]] = Counter()
    for place, answer in zip(known, answers, strict=True):
        inlined = [frame["FunctionName"] for frame in json.loads(answer)["Symbol"][:-1]]
        samples[(*inlined, place[0])] += places[place]
    return samples


def expected_time(samples: Counter[tuple[str, ...]], woven: Container[str]) -> Counter[str]:
    """An exact build calls the woven functions that a plain one inlines."""
    times: Counter[str] = Counter()
    for functions, count in samples.items():
        times[next((symbol for symbol in functions if symbol in woven), functions[-1])] += count
    return times


def check_shares(bench: Bench, program: Program, weaving: str, binary: Path,
                 samples: Counter[tuple[str, ...]]) -> None:
    """Shares are of the time in the program's own code, without libraries and the kernel."""
    rows = profile_of(profiled(bench, program, binary, SAMPLED_SECONDS[weaving]))
    own = function_addresses(binary)
    found = sum_by_symbol([row for row in rows if row["calls"] or row["symbol"] in own], "self_ns")
    expected = expected_time(samples, {row["symbol"] for row in rows if row["calls"] and weaving == "exact"})
    shares = {symbol: (100 * expected[symbol] / expected.total(), 100 * found[symbol] / found.total())
              for symbol in expected | found}
    worst = sorted(shares, key=lambda symbol: -abs(shares[symbol][0] - shares[symbol][1]))[:3]
    for symbol in worst:
        print(f"  perf {shares[symbol][0]:5.1f}%  profile {shares[symbol][1]:5.1f}%  {symbol[:70]}")
    bench.targets.at_most(f"{program.name}, {weaving}: points from perf's share, at worst",
                          abs(shares[worst[0]][0] - shares[worst[0]][1]), POINTS_ALLOWED[weaving])


def check_cost(bench: Bench, program: Program, plain: Path, light: Path) -> None:
    """CPU time, with that of `weft` itself."""
    costs = race({"plain": program.job(bench, "profile", [plain], TIMED_SECONDS),
                  "light": profiled(bench, program, light, TIMED_SECONDS)}, bench.repeats)
    bench.targets.at_most(f"{program.name}, light: CPU time, 1 = plain", costs["light"].cpu / costs["plain"].cpu, 1.3)


def main() -> None:
    with benchmark(__doc__, selects=True) as bench:
        for program in (program for program in PROGRAMS if bench.wants(program.name)):
            plain = program.built(bench)
            builds = {"light": program.built(bench, "light", LIGHT), "exact": program.built(bench, "exact", EXACT)}
            samples = perf_samples(bench, program, plain)
            for weaving, binary in builds.items():
                check_counts(bench, program, weaving, binary)
                check_shares(bench, program, weaving, binary, samples)
            check_cost(bench, program, plain, builds["light"])


if __name__ == "__main__":
    main()

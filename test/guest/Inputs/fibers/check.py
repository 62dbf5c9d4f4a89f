"""Checks the call trees that each aspect gives for builds of colours.cpp."""

import argparse
import json
import os
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator

COLOURS = "red*,blue*,between"
STEPS = 3
# Enough to fill a ring several times. The window begins at another kind of event for each.
RING_STEPS = range(5000, 7400, 300)

Calls = Counter[tuple[str, str]]  # by caller and callee; "-" is no caller


def run(setting: str, *command: object) -> str:
    shutil.rmtree("traces", ignore_errors=True)
    return subprocess.run([str(word) for word in command], env={**os.environ, "WEFT": setting},
                          check=True, stderr=subprocess.PIPE, text=True, timeout=60).stderr


def traced(options: str, *command: object) -> Calls:
    run(f"trace:{options},dir=traces", *command)
    report = json.loads(subprocess.check_output(["trace-dump", "report", "--format=json", "traces"]))
    assert report["problems"] == [], report["problems"]
    calls: Calls = Counter()
    for row in report["functions"]:
        for caller, count in {**row["callers"], "-": row["calls"] - sum(row["callers"].values())}.items():
            calls[caller, row["name"]] += count
    return +calls


def logged(options: str, *command: object) -> Calls:
    calls: Calls = Counter()
    stack = ["-"]
    for indent, name, resumed in re.findall(r"\| ( *)(\w+)\(\) (resumed )?{", run(f"log:{options}", *command)):
        stack[len(indent) // 2 + 1:] = [name]
        calls[stack[-2], name] += not resumed
    return +calls


def profiled(options: str, *command: object) -> dict[str, tuple[int, float]]:
    """Each function's calls and total seconds."""
    rows = json.loads(run(f"profile:{options},format=json", *command))["functions"]
    return {row["name"]: (row["calls"], row["total_ns"] / 1e9) for row in rows}


def fiber(colour: str, root: str) -> Calls:
    return Counter({(root, colour): 1, (colour, f"{colour}Step"): STEPS, (colour, f"{colour}End"): 1,
                    (f"{colour}Step", f"{colour}Leaf"): 2 * STEPS})


def whole_run(root: str) -> Calls:
    calls = fiber("red", root) + fiber("blue", root)
    calls[root, "between"] = 2 * (STEPS + 1)
    calls["-", root] = root != "-"
    return +calls


def impossible(calls: Calls) -> list[tuple[str, str]]:
    """In a part of a run any caller may be missing, but none may be of another stack."""
    possible = whole_run("run").keys() | {(colour, f"{colour}Leaf") for colour in ("red", "blue")}
    return [pair for pair in calls if pair not in possible and pair[0] not in ("-", "run")]


def faults(program: str, place: str, toggles: bool) -> Iterator[str]:
    for options, expected in {COLOURS: whole_run("-"), f"{COLOURS},run": whole_run("run"),
                              f"{COLOURS},under=red": fiber("red", "-"),
                              f"{COLOURS},under=run": whole_run("-")}.items():
        for name, calls in (("trace", traced(options, program, STEPS, place)),
                            ("ring", traced(f"{options},ring=256K", program, STEPS, place)),
                            ("log", logged(options, program, STEPS, place))):
            if calls != expected:
                yield f"{name} of {options} lacks {expected - calls}, and has {calls - expected}"

    rows = profiled(COLOURS, program, 1, "spin", place)
    if rows["redLeaf"][0] != 2 or rows["red"][1] + rows["blue"][1] > rows["between"][1] / 2:
        yield f"the profile charges fibers while they are switched out: {rows}"

    for index, steps in enumerate(RING_STEPS):
        calls = traced(f"{COLOURS}{',run' if index % 2 else ''},ring=256K", program, steps, place)
        # The ring may hold only one buffer, of 8,188 timed events, and a step has up to 36.
        if impossible(calls) or not 2 * 8188 // 36 < calls["redStep", "redLeaf"] < 2 * steps:
            yield f"a ring that has wrapped after {steps} steps has {calls}"

    for options in (COLOURS, f"{COLOURS},under=red") if toggles else ():
        calls = traced(f"{options},start=off", program, 300, "toggle", place)
        is_outside = "under" in options and any(not callee.startswith("red") for _, callee in calls)
        if impossible(calls) or is_outside or ("under" not in options and not calls["redStep", "redLeaf"]):
            yield f"a trace of {options} that is turned on and off has {calls}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="+")
    parser.add_argument("--from-the-start", action="store_true", help="never start tracing in a fiber")
    options = parser.parse_args()
    found = [f"{program} on the {place}: {fault}" for program in options.programs
             for place in ("main", "thread") for fault in faults(program, place, not options.from_the_start)]
    if found:
        raise SystemExit("\n".join(found))


if __name__ == "__main__":
    main()

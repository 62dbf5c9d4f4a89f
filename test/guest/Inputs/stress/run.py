#!/usr/bin/env python3
"""Runs stress.cpp in rounds, each with its own seed, and compares it with the build without Weft.

A round's seed also picks the weaving and the way of tracing, so `--seed N --rounds 1` repeats round N,
though not its timing. weft-c++ and trace-dump must be on the PATH. A round that fails leaves its files.
"""

import argparse
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
CLANG = os.environ.get("WEFT_CLANG", "clang-22")
WEAVINGS = {"exact": [], "light": ["--weft-light"]}
MOST_DISK_BYTES = 1 << 30


@dataclass
class Mode:
    weft: str
    meddle: str
    is_whole: bool = False  # the trace has every call
    if_exact: str = ""  # more options, which light functions refuse


MODES = [
    Mode("trace:dir=traces", "advice", is_whole=True),
    Mode("trace:dir=traces,ring=256K,keep=2,start=off", "advice toggle snapshot"),
    Mode("trace:dir=traces,start=off", "advice toggle"),
    Mode("trace:dir=traces,ring=256K", "advice"),
    Mode("trace:dir=traces,ring=1M,overhead=3%,keep=2,start=off", "advice toggle snapshot"),
    Mode("trace:dir=traces,overhead=50%,under=act", "advice"),
    Mode("", "advice"),
    Mode("", ""),
    Mode("trace:dir=traces,clock=adaptive", "", is_whole=True, if_exact=",values=leaf,values=act"),
    Mode("profile:to=/dev/null;log:loadPlugin,red*,to=/dev/null", "advice"),
]

# onTimer can have any caller. "-" is none.
CALLERS = {
    "leaf": "branch",
    "branch": "callMany catchException landJump runFibers Meddler::meddle",
    "cleanUp": "throwDown",
    "throwDown": "throwDown catchException",
    "jumpDown": "jumpDown landJump",
    "onJumpSignal": "jumpDown",
    "timerLeaf": "onTimer",
    "pluginLeaf": "pluginEntry",
    "pluginEntry": "loadPlugin",
    "loadPlugin": "act visitRegistry",
    "act": "actMany visitRegistry redStep blueStep",
    "actMany": "main threadMain childMain",
    "childMain": "forkChild",
    "threadMain": "-",
    **dict.fromkeys("callMany catchException landJump runFibers visitRegistry forkChild".split(), "act"),
    **{colour + callee: caller for colour in ("red", "blue") for callee, caller in
       (("Fiber", "runFibers"), ("Step", f"{colour}Fiber"), ("Leaf", f"{colour}Step"))},
}


class Wrong(Exception):
    pass


def build() -> None:
    def compile_to(output: str, compiler: list[str], *words: str | Path) -> None:
        subprocess.run([*compiler, "-O1", "-g", "-w", *words, "-Wl,-z,now", "-o", output], check=True)

    library = ("-shared", "-fPIC")
    compile_to("libregistry.so", [CLANG], *library, HERE.parent / "registry.c")
    compilers = {"plain": [CLANG, "--driver-mode=g++", "-DPLAIN"],
                 **{name: ["weft-c++", *flags] for name, flags in WEAVINGS.items()}}
    for name, compiler in compilers.items():
        compile_to(f"{name}.so", compiler, *library, HERE / "plugin.cpp")
        compile_to(name, compiler, "-std=c++20", HERE / "stress.cpp", HERE / "meddler.cpp",
                   Path("libregistry.so").resolve())


def describe_hang(group: int) -> str:
    """Every thread's stack, in every process of the group."""
    text = ""
    for pid in (int(path.name) for path in Path("/proc").glob("[0-9]*")):
        with suppress(OSError, subprocess.TimeoutExpired):
            if os.getpgid(pid) == group:
                gdb = ["gdb", "-nx", "-batch", "-p", str(pid), "-ex", "thread apply all backtrace 25"]
                stacks = subprocess.run(gdb, capture_output=True, text=True, timeout=60, check=False)
                text += f"\n== process {pid}\n{stacks.stdout or stacks.stderr}"
    return text


def disk_bytes() -> int:
    total = 0
    for path in Path("traces").glob("*"):
        with suppress(FileNotFoundError):
            total += path.stat().st_blocks * 512
    return total


def watch(process: "subprocess.Popen[str]", patience: float) -> tuple[str, str]:
    """Return the output and errors, once every process has closed them."""
    deadline = time.monotonic() + patience
    while time.monotonic() < deadline:
        with suppress(subprocess.TimeoutExpired):
            return process.communicate(timeout=0.5)
        if disk_bytes() > MOST_DISK_BYTES:
            raise Wrong(f"its traces take more than {MOST_DISK_BYTES >> 20} MiB")
    raise Wrong(f"it hangs, with status {process.poll()}:{describe_hang(process.pid)}")


def execute(command: list[str], variables: dict[str, str], patience: float) -> str:
    environment = {name: value for name, value in {**os.environ, **variables}.items() if value}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          text=True, errors="replace", start_new_session=True) as process:
        try:
            output, errors = watch(process, patience)
        except BaseException:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise
    if process.returncode != 0 or errors:
        raise Wrong(f"{command[0]} ended with status {process.returncode}:\n{errors}")
    return output


def ancestors(function: str) -> set[str]:
    found: set[str] = set()
    pending = [function]
    while pending:
        new = set(CALLERS.get(pending.pop(), "").split()) - found
        found |= new
        pending += new
    return found


def may_call(caller: str, callee: str, mode: Mode) -> bool:
    if mode.is_whole:
        return caller in CALLERS[callee].split()
    # While tracing is off, a jump is not seen, and neither is the start of a signal handler.
    is_unseen = caller in ("jumpDown", "onJumpSignal") or callee == "timerLeaf"
    if caller == "-" or (is_unseen and "toggle" in mode.meddle):
        return True
    # Callers can be missing, but a fiber never runs in a fiber.
    both_in_fibers = all(name.startswith(("red", "blue")) for name in (caller, callee))
    return caller in ancestors(callee) and (not both_in_fibers or caller[:3] == callee[:3])


def trace_faults(path: Path, mode: Mode, leaves: int) -> Iterator[str]:
    dump = subprocess.run(["trace-dump", "report", "--format=json", path],
                          capture_output=True, text=True, check=False)
    if dump.returncode != 0:
        raise Wrong(dump.stderr)
    report = json.loads(dump.stdout)
    yield from report["problems"]
    if report["lost_events"]:
        yield f"{report['lost_events']} events were lost"
    for row in report["functions"]:
        callers = {**row["callers"], "-": row["calls"] - sum(row["callers"].values())}
        for caller, count in callers.items():
            if count > 0 and row["name"] in CALLERS and not may_call(caller, row["name"], mode):
                yield f"{path}: {count} calls of {row['name']} have the caller {caller}"
    found = sum(row["calls"] for row in report["functions"] if row["name"] == "leaf")
    if found > leaves or (mode.is_whole and found != leaves):
        yield f"{path}: it has {found} of the {leaves} calls of leaf"


def play(seed: int, weaving: str, mode: Mode, options: argparse.Namespace) -> None:
    shutil.rmtree("traces", ignore_errors=True)
    numbers = [str(seed), str(options.steps)]
    expected = execute(["./plain", *numbers, "./plain.so", "./plain.so"], {}, options.patience)
    # A light function cannot be wrapped, and one of the plugins is light.
    wraps = weaving == "exact" and seed % 3 == 0
    variables = {"WEFT": mode.weft + (mode.if_exact if weaving == "exact" else ""),
                 "MEDDLE": mode.meddle + (" instead" if wraps else "")}
    command = [f"./{weaving}", *numbers, "./exact.so", "./exact.so" if wraps else "./light.so"]
    found = execute(command, variables, options.patience)
    if found != expected:
        raise Wrong(f"it printed {found!r}, and without Weft {expected!r}")
    if mode.weft.startswith("trace"):
        leaves = int(expected.split()[-1])
        # Reading the folder waits for the writer, which drops old snapshots as processes end.
        faults = list(trace_faults(Path("traces"), mode, leaves))
        for snapshot in sorted(Path("traces").glob("*snapshot*.weft"))[:2]:
            faults += trace_faults(snapshot, mode, leaves)
        if faults:
            raise Wrong("\n".join(faults))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--work", type=Path, required=True, help="a folder for the builds and traces")
    parser.add_argument("--seed", type=int, default=0, help="that of the first round")
    parser.add_argument("--seconds", type=float, default=0, help="go on for this long")
    parser.add_argument("--rounds", type=int, default=len(MODES) * len(WEAVINGS), help="at least so many")
    parser.add_argument("--steps", type=int, default=100, help="of each thread in a round")
    parser.add_argument("--patience", type=float, default=60, help="seconds until a round hangs")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    os.chdir(options.work)
    build()

    end = time.monotonic() + options.seconds
    for done, seed in enumerate(itertools.count(options.seed)):
        if done >= options.rounds and time.monotonic() >= end:
            print(f"{done} rounds passed")
            return
        weaving, mode = list(WEAVINGS)[seed % len(WEAVINGS)], MODES[seed // len(WEAVINGS) % len(MODES)]
        try:
            play(seed, weaving, mode, options)
        except Wrong as fault:
            sys.exit(f"seed {seed}, {weaving}, WEFT='{mode.weft}' MEDDLE='{mode.meddle}': {fault}")


if __name__ == "__main__":
    main()

"""Checks that weaving and tracing leave a program as it was, and that its trace is right.

The program is built once without Weft. Every woven build must then give the same status, output
and error output, both dormant and under each clock. Comment lines in the program say the rest:

  FLAGS: WORD...           more flags for the compiler
  LIBRARY: FILE            a file in lib/, woven into a library whose path is the first argument
  UNWOVEN: FILE WORD...    a file in lib/, built with those flags into a library to link with
  EXIT: STATUS             as a shell gives it
  CALLS: FUNCTION COUNT    in all processes; COUNT+ means at least that many
  PARENT: FUNCTION CALLER  its only caller, or - if it has none
  ENDS: FUNCTION HOW COUNT that many of its calls end in return, throw, jump or open
  THREAD: NAME             the trace has a thread of this name
  NEEDS: FEATURE REASON    a platform that lacks this feature cannot run it; the case is listed as
                           unsupported there. test/platforms/lit.local.cfg has the features.

A line that ends in `if FEATURE` or `unless FEATURE` counts only on such a platform.
"""

import argparse
import collections
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

CLOCKS = ("adaptive", "exact")
WEAVING = {"exact": [], "light": ["--weft-light"]}
TIMEOUT = 60

Outcome = collections.namedtuple("Outcome", "status output errors")


class Wrong(Exception):
    pass


def expect(what, found, wanted):
    if found != wanted:
        raise Wrong(f"{what}: got {found!r}, expected {wanted!r}")


def execute(command, folder, setting=None):
    environment = {name: value for name, value in os.environ.items() if name != "WEFT"}
    if setting:
        environment["WEFT"] = setting
    with subprocess.Popen(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE, errors="replace",
                          start_new_session=True) as process:
        try:
            output, errors = process.communicate(timeout=TIMEOUT)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise Wrong(f"{command[0]} still ran after {TIMEOUT} s") from None
    status = process.returncode
    return Outcome(128 - status if status < 0 else status, output, errors)


def use_tool(command, folder):
    outcome = execute(command, folder)
    if outcome.status != 0:
        raise Wrong(f"{' '.join(map(str, command))} failed:\n{outcome.errors}")
    return outcome.output


class Case:
    def __init__(self, source, options):
        self.source = source.resolve()
        self.options = options
        self.folder = options.work.resolve() / source.stem
        self.header = collections.defaultdict(list)
        for key, text in re.findall(r"^// ([A-Z]+): (.*)", source.read_text(), re.MULTILINE):
            words = text.split()
            if key != "NEEDS" and words[-2:-1] in (["if"], ["unless"]):
                *words, condition, feature = words
                if (feature in options.lacks.split()) != (condition == "unless"):
                    continue
            self.header[key].append(words)

    def obstacle(self):
        """Why this platform cannot run the case, or nothing."""
        needs = [*self.header["NEEDS"]]
        if self.header["LIBRARY"] or self.header["UNWOVEN"]:
            needs.append(["libraries", "it has a shared library"])
        return next((" ".join(reason) for feature, *reason in needs
                     if feature in self.options.lacks.split()), None)

    def compile(self, source, output, flags, woven):
        is_cxx = source.suffix == ".cpp"
        clang = os.environ["WEFT_CLANG"]
        if woven:
            compiler = "weft-c++" if is_cxx else "weft-cc"
        else:
            compiler = clang.replace("clang", "clang++") if is_cxx else clang
        common = [*self.options.flags.split(), *self.options.cxx_flags.split() * is_cxx]
        use_tool([compiler, source, "-o", output, *flags, *common], self.folder)
        return self.folder / output

    def build_library(self, name, output, flags, woven):
        source = self.source.parent / "lib" / name
        return self.compile(source, output, ["-shared", "-fPIC", *flags], woven)

    def build(self, name, flags, unwoven_libraries):
        """Returns the command that runs the program."""
        woven = name != "plain"
        own_flags = [word for words in self.header["FLAGS"] for word in words]
        program = self.compile(self.source, name, [*flags, *unwoven_libraries, *own_flags], woven)
        libraries = [self.build_library(file, f"{name}-{file}.so", flags, woven)
                     for file, in self.header["LIBRARY"]]
        return [*self.options.emulator.split(), program, *libraries]

    def run(self, command, setting=None):
        outcome = execute(command, self.folder, setting)
        # An emulator announces a crash, in words that vary.
        return outcome._replace(errors=re.sub(r"^qemu: uncaught.*\n", "", outcome.errors, flags=re.M))

    def dump(self, traces, *words):
        return use_tool(["trace-dump", *words, traces], self.folder)

    def check_report(self, traces):
        report = json.loads(self.dump(traces, "report", "--format=json"))
        expect("events lost", report["lost_events"], 0)
        expect("problems", report["problems"], [])
        calls = collections.Counter()
        callers = collections.defaultdict(collections.Counter)
        for row in report["functions"]:
            calls[row["name"]] += row["calls"]
            callers[row["name"]].update({**row["callers"],
                                         "-": row["calls"] - sum(row["callers"].values())})
        for name, count in self.header["CALLS"]:
            if not (count.endswith("+") and calls[name] >= int(count[:-1])):
                expect(f"calls of {name}", str(calls[name]), count)
        for name, caller in self.header["PARENT"]:
            expect(f"callers of {name}", dict(+callers[name]), {caller: calls[name]})

    def check_endings(self, traces):
        if not self.header["ENDS"]:
            return
        lines = self.dump(traces, "export", "--format=jsonl").splitlines()
        for name, how, count in self.header["ENDS"]:
            calls = [json.loads(line) for line in lines if f'"{name}"' in line]
            endings = collections.Counter(call["exit"] for call in calls if call["name"] == name)
            expect(f"calls of {name} that end in {how}, of {dict(endings)}", endings[how], int(count))

    def check_threads(self, traces):
        if not self.header["THREAD"]:
            return
        processes = json.loads(self.dump(traces, "info", "--format=json"))["processes"]
        names = {thread["name"] for process in processes for thread in process["threads"]}
        expect(f"names missing from {names}", {name for name, in self.header["THREAD"]} - names, set())

    def check_traced(self, command, traces, clock, plain):
        traces.mkdir()
        outcome = self.run(command, f"trace:dir={traces},clock={clock}")
        expect("the run", outcome, plain)
        self.check_report(traces)
        self.check_endings(traces)
        self.check_threads(traces)

    def faults(self):
        """Yields a line for each build that goes wrong."""
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        try:
            unwoven = [self.build_library(file, f"unwoven-{index}.so", ["-O2", *flags], False)
                       for index, (file, *flags) in enumerate(self.header["UNWOVEN"])]
            plain = self.run(self.build("plain", ["-O2"], unwoven))
            expect(f"the status of {plain}", [[str(plain.status)]], self.header["EXIT"])
        except Wrong as fault:
            yield f"without Weft: {fault}"
            return
        for build in self.options.builds:
            weaving, level = build.split(":")
            stage = "building"
            try:
                command = self.build(weaving + level, [level, *WEAVING[weaving]], unwoven)
                stage = "dormant"
                expect("the run", self.run(command), plain)
                for clock in CLOCKS:
                    stage = f"{clock} clock"
                    self.check_traced(command, self.folder / f"{weaving}{level}-{clock}", clock, plain)
            except Wrong as fault:
                yield f"{weaving} {level}, {stage}: {fault}"


def main():
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", type=Path, nargs="+")
    parser.add_argument("--work", type=Path, required=True, help="failures leave their files here")
    parser.add_argument("--builds", nargs="+", required=True, help="such as exact:-O0 light:-O2")
    parser.add_argument("--flags", default="", help="for every compilation")
    parser.add_argument("--emulator", default="", help="runs the programs")
    parser.add_argument("--lacks", default="", help="features that this platform does not have")
    parser.add_argument("--cxx-flags", default="", help="for C++ programs, after the others")
    options = parser.parse_args()

    passed = failed = unsupported = 0
    for source in options.sources:
        case = Case(source, options)
        if reason := case.obstacle():
            print(f"{source.name}: unsupported: {reason}", flush=True)
            unsupported += 1
            continue
        faults = [f"{source.name}: {fault}" for fault in case.faults()]
        if faults:
            print(*faults, sep="\n", flush=True)
            failed += 1
        else:
            shutil.rmtree(case.folder)
            passed += 1
    print(f"{passed} passed, {failed} failed, {unsupported} unsupported")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main())

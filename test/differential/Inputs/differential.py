"""Checks that generated programs compute the same with Weft as without.

Each batch is built exact and light, with an optimisation level and flags that its seed chooses, and
compared with the plain build. Each runs dormant, traced and under advice that passes every call through.
The wrappers and trace-dump must be on PATH. The same seed gives the same batch, and the files of a
batch that fails stay in the work folder.
"""

import argparse
import functools
import json
import os
import platform
import random
import re
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import signatures

CLANG = os.environ.setdefault("WEFT_CLANG", "clang-22")
LEVELS = ["-O0", "-O1", "-O2", "-O3"]
# A build takes one flag, or none, from each list.
FLAGS = [["-fPIC"], ["-fno-omit-frame-pointer"], ["-fstack-protector-all"], ["-g"], ["-fexceptions"],
         ["-ffunction-sections"], ["-fstack-clash-protection"], ["-fno-plt"], ["-mstackrealign"]]
CPU_FLAGS = {
    "x86_64": [["-fcf-protection=full"], ["-mno-red-zone"], ["-mavx2", "-mavx512f"]],
    "aarch64": [["-mbranch-protection=standard", "-mbranch-protection=bti"], ["-march=armv8.2-a+sve+fp16"]],
}
# Csmith's programs are kept small. Starting Clang and reading their header costs more than one of them.
CSMITH_PROGRAMS_IN_FILE = 5
CSMITH_OPTIONS = ["--max-funcs", "4", "--max-block-depth", "3", "--max-block-size", "3",
                  "--max-expr-complexity", "5", "--max-array-dim", "2", "--max-array-len-per-dim", "4",
                  "--no-argc", "--concise"]
# With --try, it gives up on a program after 50 ms of CPU time, and prints nothing.
CSMITH_MAIN = """
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
static void give_up(int number) { _Exit(0); }
int main(int count, char **words) {
  if (words[1][0] == '-') {
    signal(SIGVTALRM, give_up);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 50000}, NULL);
    ++words;
  }
  while (*++words)
    programs[atoi(*words)]();
}
"""


class Wrong(Exception):
    pass


def run(command: list[str], folder: Path, setting: str = "") -> subprocess.CompletedProcess[str]:
    environment = {name: value for name, value in os.environ.items() if name != "WEFT"}
    done = subprocess.run(command, cwd=folder, env=environment | ({"WEFT": setting} if setting else {}),
                          capture_output=True, text=True, timeout=600)
    if done.returncode != 0:
        raise Wrong(f"status {done.returncode} from WEFT={setting} {shlex.join(command)}\n"
                    f"{done.stderr[:1000]}")
    return done


@dataclass
class Cpu:
    name: str
    flags: list[str]
    link_flags: list[str]
    emulator: list[str]

    def choose_flags(self, chance: random.Random, level: str) -> list[str]:
        lists = FLAGS + CPU_FLAGS[self.name]
        chosen = [chance.choice(flags) for flags in lists if chance.random() < 0.25]
        features = Path("/proc/cpuinfo").read_text().split()
        return [level, *(flag for flag in chosen if not flag.startswith("-mavx") or flag[2:] in features)]


class Batch:
    """Sources that are linked into one program, each with its own flags."""

    def __init__(self, cpu: Cpu, folder: Path, aspect: Path):
        self.cpu, self.folder, self.aspect = cpu, folder, aspect
        self.sources: dict[str, list[str]] = {}
        self.arguments: list[str] = []
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)

    def add(self, name: str, text: str, flags: list[str]) -> None:
        (self.folder / f"{name}.c").write_text(f"// {' '.join(flags)}\n{text}")
        self.sources[name] = flags

    def build(self, name: str, compiler: list[str]) -> list[str]:
        compiler = [*compiler, *self.cpu.flags, "-w", "-fno-crash-diagnostics"]
        for source, flags in self.sources.items():
            run([*compiler, *flags, "-c", f"{source}.c"], self.folder)
        run([*compiler, *self.cpu.link_flags, *(f"{source}.o" for source in self.sources), "-o", name],
            self.folder)
        return [*self.cpu.emulator, f"./{name}"]

    def traced_calls(self) -> Counter[str]:
        report = run(["trace-dump", "report", "--format=json", "trace"], self.folder)
        calls: Counter[str] = Counter()
        for row in json.loads(report.stdout)["functions"]:
            calls[row["name"]] += row["calls"]
        return calls

    def check(self, weaving: str, flags: list[str], problem_with: Callable[[str], str],
              called_once: list[str]) -> None:
        program = [*self.build(weaving, ["weft-cc", *flags]), *self.arguments]
        shutil.rmtree(self.folder / "trace", ignore_errors=True)
        trace = "trace:dir=trace" + (",values=all" if weaving == "exact" else "")
        for setting in "", trace, str(self.aspect):
            done = run(program, self.folder, setting)
            if problem := problem_with(done.stdout):
                raise Wrong(f"WEFT={setting} {shlex.join(program)}: {problem}")
        calls = self.traced_calls()
        if missed := [name for name in called_once if calls[name] != 1]:
            raise Wrong(f"{weaving}: the trace does not have one call of each of {missed[:10]}")
        if done.stderr != f"advised {calls.total()}\n":
            raise Wrong(f"{weaving}: the trace has {calls.total()} calls, but: {done.stderr}")


def light_flags(chance: random.Random) -> list[str]:
    return ["--weft-light", f"--weft-gate={chance.choice(['patch', 'patch', 'branch'])}"]


def check_signatures(batch: Batch, seed: int, count: int) -> str:
    chance = random.Random(f"flags {seed}")
    flags = batch.cpu.choose_flags(chance, LEVELS[seed % len(LEVELS)])
    if batch.cpu.name == "x86_64" and chance.random() < 0.2:
        flags.append(f"-mstack-alignment={chance.choice([32, 64])}")

    light = light_flags(chance)

    def write(conventions: bool) -> list[signatures.Signature]:
        text, made = signatures.write_program(seed, count, conventions)
        batch.add("signatures", text, flags)
        return made

    @functools.cache
    def plain_lines(conventions: bool) -> set[str]:
        return set(run(batch.build("plain", [CLANG]), batch.folder).stdout.splitlines())

    # The program checks itself, so the plain build is needed only to excuse a fault.
    def check(conventions: bool) -> str:
        made, wrong = write(conventions), set[str]()

        def problem(output: str) -> str:
            if "done" not in output:
                return "it stopped early"
            wrong.update(set(output.splitlines()) - {"done"})
            return ", ".join(sorted(wrong - plain_lines(conventions))) if wrong else ""

        batch.check("exact", [], problem, [f"f{each.number}" for each in made])
        batch.check("light", light, problem,
                    [f"f{each.number}" for each in made if each.style != "inlined"])
        return (f"{count} signatures{'' if conventions else ' (default convention only)'}, "
                f"{len(wrong)} wrong without Weft too, {' '.join(flags)}")

    # Clang itself passes a few signatures wrongly, or crashes on them, and those prove nothing.
    try:
        return check(True)
    except Wrong as fault:
        try:
            plain_lines(True)
        except Wrong:
            return check(False)
        raise fault


def csmith_program(name: str, seed: int, folder: Path) -> str:
    """Return a program whose names are its own, so that several can share a file."""
    text = run(["csmith", "--seed", str(seed), *CSMITH_OPTIONS], folder).stdout
    text = re.sub(r"\b(g_\d+|func_\d+|[SU]\d+|__undefined)\b", rf"{name}_\1", text)
    text = text.replace("platform_main_begin();", "crc32_context = ~0u;")
    return re.sub(r"\bmain\b", name, text)


def check_csmith(batch: Batch, seed: int, count: int) -> str:
    chance = random.Random(f"csmith {seed}")
    names = [f"program{index}" for index in range(count)]
    for first in range(0, count, CSMITH_PROGRAMS_IN_FILE):
        text = "".join(csmith_program(name, chance.getrandbits(31), batch.folder)
                       for name in names[first:first + CSMITH_PROGRAMS_IN_FILE])
        flags = batch.cpu.choose_flags(chance, chance.choice(LEVELS))
        # Some programs loop for ever, and what an optimiser makes of that is undefined.
        batch.add(names[first], text, [*flags, "-fno-finite-loops", "-isystem/usr/include/csmith"])
    declarations = "".join(f"int {name}(void);\n" for name in names)
    batch.add("main", f"{declarations}int (*programs[])(void) = {{{', '.join(names)}}};\n{CSMITH_MAIN}", [])
    plain, expected = batch.build("plain", [CLANG]), ""
    for index in map(str, range(count)):
        if output := run([*plain, "--try", index], batch.folder).stdout:
            expected += output
            batch.arguments.append(index)
    if len(re.findall("checksum", expected)) != len(batch.arguments) or not batch.arguments:
        raise Wrong(f"the plain programs printed: {expected}")

    def problem(output: str) -> str:
        return "" if output == expected else f"expected\n{expected}but got\n{output}"

    batch.check("exact", [], problem, ["main", *(names[int(index)] for index in batch.arguments)])
    batch.check("light", light_flags(chance), problem, ["main"])
    return f"{len(batch.arguments)} programs, {count - len(batch.arguments)} more never ended"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["signatures", "csmith"])
    parser.add_argument("--work", type=Path, required=True, help="the folder for its files")
    parser.add_argument("--seed", type=int, default=0, help="that of the first batch")
    parser.add_argument("--batches", type=int, default=4)
    parser.add_argument("--size", type=int, default=40, help="signatures or programs in a batch")
    parser.add_argument("--aarch64", type=Path, metavar="LIB",
                        help="run under qemu, with the AArch64 runtime in this folder")
    options = parser.parse_args()
    work = options.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    cpu = Cpu(platform.machine(), [], [], [])
    if options.aarch64:
        library = options.aarch64.resolve()
        cpu = Cpu("aarch64", ["--target=aarch64-linux-gnu"], [f"-L{library}", f"-Wl,-rpath,{library}"],
                  ["qemu-aarch64", "-cpu", "max,pauth-impdef=on"])
    aspect = work / f"pass-through-{cpu.name}.so"
    run(["weft-cc", *cpu.flags, *cpu.link_flags, "--weft-scope=none", "-O1", "-shared", "-fPIC",
         str(Path(__file__).resolve().with_name("pass_through.c")), "-o", str(aspect)], work)

    check = check_signatures if options.kind == "signatures" else check_csmith
    failures = 0
    for seed in range(options.seed, options.seed + options.batches):
        batch = Batch(cpu, work / f"{options.kind}-{cpu.name}-{seed}", aspect)
        try:
            print(f"{cpu.name} seed {seed}: {check(batch, seed, options.size)}", flush=True)
            shutil.rmtree(batch.folder)
        except (Wrong, subprocess.TimeoutExpired) as error:
            failures += 1
            print(f"FAILED in {batch.folder}: {error}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())

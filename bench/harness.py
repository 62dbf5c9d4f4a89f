"""What every benchmark shares: building workloads, timing commands side by side, and targets."""

import argparse
import ctypes
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORKLOADS = ROOT / "bench/workloads"
DUKTAPE = Path("/usr/share/duktape")
CLANG = os.environ.get("WEFT_CLANG", "clang-22")

PR_SET_CHILD_SUBREAPER = 36
WALL = 0x40000000  # __WALL: wait also for children that send no SIGCHLD, as the trace writer does

Words = Sequence[str | Path]


@dataclass(frozen=True)
class Workload:
    name: str
    sources: Sequence[Path]
    flags: Words = ()

    @property
    def is_cxx(self) -> bool:
        return any(source.suffix in (".cpp", ".cc") for source in self.sources)


CALLS = Workload("calls.c", [WORKLOADS / "calls.c"])
SCRIPT = Workload("script.c", [WORKLOADS / "script.c", DUKTAPE / "duktape.c"], [f"-I{DUKTAPE}", "-lm"])
JSON = Workload("json.cpp", [WORKLOADS / "json.cpp"])
IMAGE = Workload("image.c", [WORKLOADS / "image.c"], ["-lm"])
TOML = Workload("toml.cpp", [WORKLOADS / "toml.cpp"], ["-std=c++17"])
ALL_WORKLOADS = [CALLS, SCRIPT, JSON, IMAGE, TOML]

# With these, light weaving and XRay see the same calls.
LIGHT: Words = ["--weft-scope=all", "--weft-light"]
XRAY: Words = ["-fxray-instrument", "-fxray-instruction-threshold=1"]
EXACT: Words = ["--weft-scope=all,-namespace:std,-namespace:__gnu_cxx"]


def run(command: Words, env: Mapping[str, str] | None = None, cwd: Path | None = None) -> str:
    """Return the command's output, or end the benchmark if it fails."""
    done = subprocess.run([str(word) for word in command], env={**os.environ, **(env or {})},
                          cwd=cwd, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} exited {done.returncode}:\n{done.stderr}")
    return done.stdout


def build(workload: Workload, output: Path, flags: Words = (), prefix: Path | None = None) -> Path:
    """Compile at -O2 with Clang, or with the wrappers of the Weft in `prefix`."""
    compiler: Words = [CLANG, *(["--driver-mode=g++"] if workload.is_cxx else [])]
    if prefix:
        compiler = [prefix / "bin" / ("weft-c++" if workload.is_cxx else "weft-cc")]
    run([*compiler, "-O2", *workload.sources, *flags, *workload.flags, "-o", output],
        {"WEFT_CLANG": CLANG})
    return output


def is_stale(output: Path, sources: Sequence[Path], prefix: Path | None) -> bool:
    inputs = [*sources, *(prefix.glob("lib/weft/*.so") if prefix else [])]
    return not output.exists() or any(path.stat().st_mtime >= output.stat().st_mtime for path in inputs)


def build_if_stale(workload: Workload, output: Path, flags: Words = (),
                   prefix: Path | None = None) -> Path:
    """As build, but keep what an earlier run left in the scratch folder if it is still good."""
    return build(workload, output, flags, prefix) if is_stale(output, workload.sources, prefix) else output


@dataclass
class Job:
    command: Words
    env: Mapping[str, str] = field(default_factory=dict)
    cwd: Path | None = None
    before: Callable[[], None] | None = None  # runs first each time, untimed
    client: Callable[[], None] | None = None  # runs in this process while the command does


@dataclass(order=True)
class Cost:
    wall: float  # seconds until the command ends
    cpu: float  # seconds of all its descendants, those that outlive it included
    peak_kib: int  # of the largest process that it waited for, or its own


def children() -> set[int]:
    return set(map(int, Path("/proc/thread-self/children").read_text().split()))


@contextmanager
def awaiting_orphans() -> Iterator[None]:
    """Adopt the orphans of the commands that run inside, and leave only when all have ended."""
    prctl = ctypes.CDLL(None).prctl
    if prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1)) != 0:
        sys.exit("cannot become a subreaper, so the CPU time of orphans would be missing")
    servers = children()
    yield
    while orphans := children() - servers:
        os.waitpid(orphans.pop(), WALL)
    prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(0))


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(job: Job) -> Cost:
    if job.before:
        job.before()
    earlier_cpu = cpu_of_children()
    with tempfile.NamedTemporaryFile("r") as usage, awaiting_orphans():
        # A child of this process would start from this process's own peak memory.
        command = ["/usr/bin/time", "-f", "%M", "-o", usage.name, *map(str, job.command)]
        start = time.perf_counter()
        with subprocess.Popen(command, env={**os.environ, **job.env}, cwd=job.cwd,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
            if job.client:
                job.client()
            errors = process.communicate()[1].decode(errors="replace")
        wall = time.perf_counter() - start
        if process.returncode != 0:
            sys.exit(f"{command[5:]} exited {process.returncode}:\n{errors}")
        peak_kib = int(usage.read())
    return Cost(wall, cpu_of_children() - earlier_cpu, peak_kib)


def race(jobs: Mapping[str, Job], repeats: int) -> dict[str, Cost]:
    """Run the jobs in turn, `repeats` times over, and keep each one's fastest run."""
    rounds = [{name: measure(job) for name, job in jobs.items()} for _ in range(repeats)]
    return {name: min(costs[name] for costs in rounds) for name in jobs}


def emptier(folder: Path) -> Callable[[], None]:
    def empty() -> None:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
    return empty


class Targets:
    """Prints each figure beside its target, and counts the misses."""

    def __init__(self) -> None:
        self.missed = 0

    def at_most(self, what: str, value: float, limit: float) -> None:
        self._report(what, value, f"<= {limit:g}", value <= limit)

    def at_least(self, what: str, value: float, limit: float) -> None:
        self._report(what, value, f">= {limit:g}", value >= limit)

    def _report(self, what: str, value: float, target: str, met: bool) -> None:
        self.missed += not met
        print(f"{'met   ' if met else 'MISSED'} {what}: {value:.3g} (target {target})", flush=True)


@dataclass
class Bench:
    prefix: Path
    scratch: Path
    repeats: int
    targets: Targets
    against: Path | None = None  # another Weft to race
    only: Sequence[str] = ()

    def wants(self, program: str) -> bool:
        return not self.only or program in self.only


@contextmanager
def benchmark(description: str | None, compares: bool = False, selects: bool = False) -> Iterator[Bench]:
    """Parse the usual options, give a scratch folder, and exit with 1 if a target was missed."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--prefix", type=Path, default=ROOT / "build", help="a built or installed Weft")
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--scratch", type=Path, help="work here and keep the files")
    if compares:
        parser.add_argument("--against", type=Path, help="another installed Weft, which must be no faster")
    if selects:
        parser.add_argument("--only", nargs="+", default=[], metavar="PROGRAM", help="measure just these")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="weft-bench-") as temporary:
        scratch = (options.scratch or Path(temporary)).resolve()
        scratch.mkdir(parents=True, exist_ok=True)
        bench = Bench(options.prefix.resolve(), scratch, options.repeats, Targets())
        if compares and options.against:
            bench.against = options.against.resolve()
        if selects:
            bench.only = options.only
        yield bench
    sys.exit(1 if bench.targets.missed else 0)

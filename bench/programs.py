"""Whole programs to measure: the five workloads, and Redis, Lua and Ninja from Debian's sources."""

import shutil
import socket
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from harness import (ALL_WORKLOADS, CLANG, ROOT, WORKLOADS, Bench, Job, Words, Workload, build_if_stale, emptier,
                     is_stale, run)


@dataclass(frozen=True)
class Program:
    name: str
    # From the bench, the output's path, the flags for weaving, and a Weft unless the build is plain.
    build: Callable[[Bench, Path, Words, Path | None], object]
    # From the bench and about how many seconds the plain build should run.
    arguments: Callable[[Bench, float], Words]
    # From the folder in which the program runs and those seconds.
    client: Callable[[Path, float], None] | None = None

    def built(self, bench: Bench, weaving: str = "plain", flags: Words = ()) -> Path:
        """`weaving` names the flags, and any name but "plain" is built with Weft."""
        output = bench.scratch / f"{Path(self.name).stem}.{weaving}"
        if weaving == "plain":
            # The code is the same, and perf can tell what was inlined.
            self.build(bench, output, [*flags, "-g"], None)
        else:
            self.build(bench, output, flags, bench.prefix)
        return output

    def job(self, bench: Bench, name: str, command: Words, seconds: float,
            env: Mapping[str, str] | None = None) -> Job:
        """Runs `command` with the program's arguments, in a folder of its own that it empties first."""
        folder = bench.scratch / f"{name}.run"
        return Job([*command, *self.arguments(bench, seconds)], env or {}, folder, emptier(folder),
                   partial(self.client, folder, seconds) if self.client else None)


def source_of(bench: Bench, package: str) -> Path:
    sources = bench.scratch / "sources"
    if not (sources / package).exists():
        sources.mkdir(exist_ok=True)
        run([ROOT / "test/real/Inputs/fetch.sh", package], cwd=sources)
    return sources / package


ROUNDS_A_SECOND = {"calls.c": 3200, "script.c": 450, "json.cpp": 900, "image.c": 2200, "toml.cpp": 400,
                   "recursion.c": 6000}


def of_workload(workload: Workload) -> Program:
    return Program(workload.name,
                   lambda _, output, flags, prefix: build_if_stale(workload, output, flags, prefix),
                   lambda _, seconds: [str(round(seconds * ROUNDS_A_SECOND[workload.name]))])


def build_lua(bench: Bench, output: Path, flags: Words, prefix: Path | None) -> None:
    sources = sorted(path for path in (source_of(bench, "lua5.4") / "src").glob("*.c") if path.stem != "luac")
    build_if_stale(Workload("lua", sources, ["-DLUA_USE_POSIX", "-lm"]), output, flags, prefix)


def build_ninja(bench: Bench, output: Path, flags: Words, prefix: Path | None) -> None:
    unused = ("test", "bench", "win32", ".in", "browse")
    sources = sorted(path for path in (source_of(bench, "ninja-build") / "src").glob("*.cc")
                     if not any(word in path.name for word in unused))
    build_if_stale(Workload("ninja", sources, ["-DNDEBUG", "-w"]), output, flags, prefix)


def ninja_arguments(bench: Bench, seconds: float) -> Words:
    """Reads the build file of a large project, and lists its commands."""
    objects = round(seconds * 150_000)
    manifest = bench.scratch / f"{objects}.ninja"
    if not manifest.exists():
        lines = ["flags = -O2 -Wall", "rule cc", "  command = cc $flags $defines -c $in -o $out"]
        for index in range(objects):
            headers = " ".join(f"include/part{index * step % 997}/../api{step}.h" for step in range(1, 9))
            lines += [f"build out/{index % 300}/{index}.o: cc src/{index % 300}/{index}.c | {headers}",
                      f"  defines = -DUNIT={index} $flags"]
        manifest.write_text("\n".join(lines) + "\n")
    return ["-f", manifest, "-t", "commands"]


def build_redis(bench: Bench, output: Path, flags: Words, prefix: Path | None) -> None:
    """The libraries that come with Redis are never woven."""
    if not is_stale(output, [], prefix):
        return
    folder = source_of(bench, "redis") / "src"
    make: Words = ["make", "-j2", "-C", folder, "OPTIMIZATION=-O2", "DEBUG=", "USE_SYSTEM_JEMALLOC=yes", "USE_SYSTEMD=no"]
    run([*make, f"CC={CLANG}", ".make-prerequisites"])
    for stale in folder.glob("*.o"):
        stale.unlink()
    compiler = " ".join(map(str, [prefix / "bin/weft-cc" if prefix else CLANG, *flags]))
    run([*make, f"CC={compiler}", "redis-server"], {"WEFT_CLANG": CLANG})
    shutil.move(folder / "redis-server", output)


def redis_request(*words: str) -> bytes:
    return (f"*{len(words)}\r\n" + "".join(f"${len(word)}\r\n{word}\r\n" for word in words)).encode()


def drive_redis(folder: Path, seconds: float) -> None:
    """Sets and gets 100,000 keys in pipelines of 200 commands, and then ends the server."""
    pipelines = [b"".join(redis_request("SET", key, "value") + redis_request("GET", key)
                          for key in (f"key:{(batch * 100 + index) * 7919 % 100_000}" for index in range(100)))
                 for batch in range(1000)]
    answer_bytes = 100 * len(b"+OK\r\n$5\r\nvalue\r\n")
    with socket.socket(socket.AF_UNIX) as server:
        deadline = time.monotonic() + 30
        while server.connect_ex(str(folder / "socket")) != 0 and time.monotonic() < deadline:
            time.sleep(0.001)
        # One pipeline is always on its way, so the server does not wait for this script.
        server.sendall(pipelines[-1])
        for index in range(round(seconds * 5000)):
            server.sendall(pipelines[index % len(pipelines)])
            server.recv(answer_bytes, socket.MSG_WAITALL)
        server.sendall(redis_request("SHUTDOWN", "NOSAVE"))
        while server.recv(answer_bytes):
            pass


REDIS = Program("redis", build_redis, lambda *_: ["--port", "0", "--unixsocket", "socket", "--save", ""],
                drive_redis)
LUA = Program("lua", build_lua, lambda _, seconds: [WORKLOADS / "words.lua", str(round(seconds * 100))])
NINJA = Program("ninja", build_ninja, ninja_arguments)
PROGRAMS: Sequence[Program] = [*map(of_workload, ALL_WORKLOADS), REDIS, LUA, NINJA]

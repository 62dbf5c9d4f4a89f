"""What the tests of servers share: each must behave as its plain build does, however it is traced."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

PATIENCE = 60  # seconds
SETTINGS = {"dormant": "", "traced": "trace:dir=traces", "ring": "trace:dir=traces,ring=1M"}


@dataclass
class Run:
    program: Path
    folder: Path  # empty, and with a path that is short enough for a socket
    setting: str

    @property
    def is_traced(self) -> bool:
        return bool(self.setting)

    @property
    def has_every_call(self) -> bool:
        return self.is_traced and "ring=" not in self.setting

    def start(self, *arguments: str) -> "subprocess.Popen[bytes]":
        with (self.folder / "errors").open("a") as errors:
            variables = {"WEFT": self.setting} if self.setting else {}
            return subprocess.Popen([self.program, *arguments], cwd=self.folder, stdin=subprocess.DEVNULL,
                                    stdout=errors, stderr=errors, env={**os.environ, **variables})

    def dump(self, *words: str) -> str:
        return subprocess.check_output(["trace-dump", *words, "traces"], cwd=self.folder, text=True)

    def calls(self) -> Counter[str]:
        """Of each function, in traces that must be sound."""
        report = json.loads(self.dump("report", "--format=json"))
        assert report["problems"] == [] and report["lost_events"] == 0, report["problems"]
        return sum((Counter({row["name"]: row["calls"]}) for row in report["functions"]), Counter())


def wait_until(what: str, holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not holds():
        assert time.monotonic() < deadline, f"waited in vain until {what}"
        time.sleep(0.02)


def observe(exercise: Callable[[Run], list[object]], program: str, setting: str) -> list[object]:
    # Another user cannot enter lit's TMPDIR.
    with tempfile.TemporaryDirectory(prefix="weft-server-", dir="/tmp") as folder:
        try:
            seen = exercise(Run(Path(program).resolve(), Path(folder), setting))
        except BaseException:
            for name in "errors", "log":
                if (path := Path(folder, name)).exists():
                    print(path.read_text(errors="replace")[-5000:])
            raise
        return [*seen, Path(folder, "errors").read_text()]


def compare(exercise: Callable[[Run], list[object]]) -> None:
    """The arguments are the plain build and the woven ones. `exercise` returns what it saw."""
    plain, *woven = sys.argv[1:]
    expected = observe(exercise, plain, "")
    for program in woven:
        for name, setting in SETTINGS.items():
            print(program, name, flush=True)
            for found, wanted in zip(observe(exercise, program, setting), expected, strict=True):
                assert found == wanted, f"saw {found!r}, and without Weft {wanted!r}"

"""Does harm to the writer or the trace while ./phases runs, and checks what the trace then says."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

CALLS = 300000


class Run:
    def __init__(self, folder, options=""):
        self.folder = Path(folder)
        self.process = subprocess.Popen(["./phases"], env={**os.environ, "WEFT": f"trace:step,dir={folder}{options}"},
                                        bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        stderr=subprocess.PIPE)
        self.phase()
        self.writer = int(Path(f"/proc/{self.process.pid}/task/{self.process.pid}/children").read_text())

    def phase(self, threads=b"1"):
        self.process.stdin.write(threads)
        assert self.process.stdout.read(1) == threads

    def signal_writer(self, number, states):
        os.kill(self.writer, number)
        threads = Path(f"/proc/{self.writer}/task")
        while any(state_of(thread) not in states for thread in threads.iterdir()):
            time.sleep(0.001)

    def end(self):
        errors = self.process.communicate()[1].decode()
        assert self.process.returncode == 0, errors
        return errors

    def report(self):
        report = json.loads(subprocess.check_output(["trace-dump", "report", "--format=json", self.folder]))
        return sum(row["calls"] for row in report["functions"]), report["lost_events"], " ".join(report["problems"])


def state_of(thread):
    try:
        return (thread / "stat").read_text().rpartition(")")[2].split()[0]
    except OSError:
        return "X"


def test_a_stopped_writer_loses_a_counted_stretch():
    run = Run("stopped")
    run.signal_writer(signal.SIGSTOP, "T")
    run.phase()
    run.signal_writer(signal.SIGCONT, "RSD")
    time.sleep(0.5)
    run.phase()
    assert run.end().count("weft-writer is stopped") == 1
    calls, lost, problems = run.report()
    assert lost > 0 and calls > 2 * CALLS and abs(2 * calls + lost - 6 * CALLS) <= 2, (calls, lost)
    assert "are missing" in problems and "writer was stopped" in problems, problems


def test_a_killed_writer_leaves_what_the_buffers_hold():
    run = Run("killed")
    run.signal_writer(signal.SIGKILL, "ZX")
    run.phase()
    assert run.end().count("weft-writer is stopped or was killed") == 1
    calls, lost, problems = run.report()
    assert calls >= CALLS and abs(2 * calls + lost - 4 * CALLS) <= 2, (calls, lost)
    assert "writer was stopped or killed" in problems, problems
    next(run.folder.glob(".*.buffers")).unlink()
    assert "latest events are missing" in run.report()[2]


def test_a_ring_outlives_both():
    run = Run("both", ",ring=256K")
    run.signal_writer(signal.SIGKILL, "ZX")
    run.phase()
    run.process.kill()
    run.process.wait()
    calls, lost, problems = run.report()
    assert calls > 4000 and (lost, problems) == (0, ""), (calls, lost, problems)


def test_a_truncated_trace_starts_again():
    run = Run("truncated")
    run.phase()
    os.truncate(next(run.folder.glob("*.weft")), 0)
    run.phase()
    assert run.end() == ""
    calls, lost, problems = run.report()
    assert calls >= CALLS and "truncated" in problems and lost > 0, (calls, lost, problems)


def test_max_size_stops_the_trace():
    run = Run("bounded", ",max-size=1M")
    for _ in range(30):
        run.phase()
        assert sum(file.stat().st_size for file in run.folder.iterdir()) <= 1 << 20
    assert run.end().count("max-size=") == 1
    calls, lost, problems = run.report()
    assert abs(2 * calls + lost - 62 * CALLS) <= 2 and lost > 0 and "max-size=" in problems, (calls, lost)
    assert sum(file.stat().st_size for file in run.folder.iterdir()) <= 1 << 20


def test_busy_threads_get_more_workers():
    run = Run("busy")
    count = lambda: len(list(Path(f"/proc/{run.writer}/task").iterdir()))
    alone = count()
    for _ in range(3):
        run.phase(b"6")
    assert count() > alone or len(os.sched_getaffinity(0)) == 1
    assert "[heap]" not in Path(f"/proc/{run.writer}/maps").read_text()
    assert run.end() == "" and run.report() == (19 * CALLS, 0, "")
    assert not Path(f"/proc/{run.writer}").exists()


for name, test in list(globals().items()):
    if name.startswith("test_"):
        test()

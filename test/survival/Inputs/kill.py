"""Kills ./counting ROUNDS times, each up to MILLISECONDS after the MOMENT, and checks its trace.

usage: kill.py ROUNDS MILLISECONDS start|first-call
"""

import json
import os
import random
import struct
import subprocess
import sys
import time
from pathlib import Path

THREADS = 4
HEADER_BYTES = 40
rounds, longest, moment = int(sys.argv[1]), float(sys.argv[2]) / 1000, sys.argv[3]
counts = Path("counts")
chance = random.Random(5)


def calls_counted():
    return sum(struct.unpack("32Q", counts.read_bytes()))


opened = most = 0
for number in range(rounds):
    counts.write_bytes(bytes(256))
    setting = "trace:clock=" + ("exact", "adaptive")[number % 2]
    with subprocess.Popen(["./counting"], env={**os.environ, "WEFT": setting}) as program:
        while moment == "first-call" and not calls_counted() and program.poll() is None:
            time.sleep(0.0002)
        time.sleep(chance.uniform(0, longest))
        program.kill()
    assert program.returncode == -9, program.returncode

    counted = calls_counted()
    traces = list(Path().glob("*.weft"))
    assert len(traces) == 1 or counted == 0, traces
    for trace in traces:
        if trace.stat().st_size <= HEADER_BYTES:
            assert counted == 0, (trace, counted)
            trace.unlink()
            continue
        report = json.loads(subprocess.check_output(["trace-dump", "report", "--format=json", trace]))
        recorded = sum(row["calls"] for row in report["functions"] if row["name"] == "counted")
        # Each thread may have begun a call that it had yet to count.
        assert counted <= recorded <= counted + THREADS, (trace, counted, recorded)
        assert report["lost_events"] == 0 and report["problems"] == [], (trace, report)
        trace.unlink()
        opened += 1
        most = max(most, counted)
print(f"{rounds} kills left {opened} traces, with up to {most} calls")

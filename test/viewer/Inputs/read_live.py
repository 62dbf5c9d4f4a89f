"""Reads ./program's trace again and again while it runs under the given WEFT, and as it exits."""

import json
import os
import subprocess
import sys

THREADS = 3
is_ring = "ring=" in sys.argv[1]
with subprocess.Popen(["./program"], env={**os.environ, "WEFT": sys.argv[1]},
                      stdin=subprocess.PIPE, stdout=subprocess.PIPE) as program:
    program.stdout.readline()
    for reading in range(30):
        if reading < 27:
            os.write(program.stdin.fileno(), b"\n")
        else:
            program.stdin.close()
        report = json.loads(subprocess.check_output(["trace-dump", "report", "--format=json"]))
        assert report["problems"] == [], report
        rows = {row["name"]: row for row in report["functions"]}
        if "inner" not in rows:
            continue
        inner, outer = rows["inner"], rows["outer"]
        assert inner["callers"] == {"outer": inner["calls"]}, report
        assert outer["callers"] == {"worker": outer["calls"]}, report
        # Each thread may be inside `outer` at the end, and in a ring at the start too.
        missing = 2 * outer["calls"] - inner["calls"]
        assert 0 <= missing <= (4 if is_ring else 2) * THREADS, report
    assert rows["outer"]["calls"] > 0

"""Checks the trace of overhead.c."""

import json
import subprocess
import sys


def dump(*words):
    return subprocess.run(["trace-dump", *words, sys.argv[1]], check=True, capture_output=True, text=True).stdout


report = json.loads(dump("report", "--format=json"))
rows = {row["name"]: row for row in report["functions"]}
dropped = {row["name"]: row["after_calls"] for row in report["dropped"]}
assert list(dropped) == ["tiny"], dropped
assert 0 < dropped["tiny"] <= rows["tiny"]["calls"] < 100_000, (dropped, rows["tiny"])
assert [rows[name]["calls"] for name in ("main", "serve", "rare", "poll_once")] == [1, 100, 1, 400], rows
assert rows["serve"]["max_ns"] >= 50e6, "the stall in the dropped function is missing from its caller"

tree = [line for line in dump("replay", "--bare").splitlines() if "[" not in line]
assert not [line for line in tree if "jump" in line or "still open" in line], tree
assert "  poll_once()" in tree[-4] and "    tiny()" in tree[-3], f"tiny was not restored: {tree[-5:]}"

"""expect.py PROFILE CONDITION...: each Python condition must hold of the JSON profile.

A condition may use the profile's keys, `rows` by name, and calls(), own() and total() of a name. The
last two are percentages of the CPU time.
"""

import json
import sys

with open(sys.argv[1], encoding="utf-8") as file:
    profile = json.loads(file.readlines()[-1])
rows = {row["name"]: row for row in profile["functions"]}


def share(key):
    return lambda name: 100 * rows.get(name, {}).get(key, 0) / profile["cpu_ns"]


names = {**profile, "rows": rows, "own": share("self_ns"), "total": share("total_ns"),
         "calls": lambda name: rows[name]["calls"]}
assert sum(row["self_ns"] for row in profile["functions"]) + profile["unselected_ns"] == profile["cpu_ns"]
assert all(row["self_ns"] <= row["total_ns"] <= profile["cpu_ns"] for row in profile["functions"])
for condition in sys.argv[2:]:
    if not eval(condition, names):
        sys.exit(f"false: {condition}\n{json.dumps(profile, indent=1)}")

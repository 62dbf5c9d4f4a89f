"""Compares llvm-profdata's entry counts with the calls in a report."""

import json
import re
import sys
from collections import Counter

counted = Counter()
for name, count in re.findall(r"^  (\S+):\n(?:    .*\n)*?    Function count: (\d+)", open(sys.argv[1]).read(), re.M):
    counted[re.split("[:;]", name)[-1]] += int(count)
reported = Counter()
for row in json.load(open(sys.argv[2]))["functions"]:
    reported[row["symbol"]] += row["calls"]

assert len(+counted) > 500 and counted.total() > 1_000_000, (len(+counted), counted.total())
assert counted == reported, (counted - reported, reported - counted)
print(len(+counted), "functions and", counted.total(), "calls")

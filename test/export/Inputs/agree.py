"""agree.py REPORT FIELD...: checks lines of NAME|NUMBER|... against those fields of a JSON report.

Lines of one name are added up. Every function of the report must be there, and no other.
"""

import json
import sys

report, *fields = sys.argv[1:]
with open(report) as file:
    expected = {row["name"]: [row[field] for field in fields] for row in json.load(file)["functions"]}
found = {}
for line in sys.stdin:
    name, *numbers = line.rstrip("\n").rsplit("|", len(fields))
    found[name] = [old + int(new) for old, new in zip(found.get(name, [0] * len(fields)), numbers)]
expected, found = ({name: row for name, row in rows.items() if any(row)} for rows in (expected, found))
if not found or found != expected:
    sys.exit(f"expected {fields} {sorted(expected.items())}\nbut read {sorted(found.items())}")

"""Prints the named fields of each function in a JSON report."""

import json
import sys

for row in json.load(sys.stdin)["functions"]:
    print(*(row[field] for field in sys.argv[1:]))

# calls.sh PROGRAM [ARG...]: checks that the program prints the same dormant and traced, then
# prints each function that it called, and how often.
set -euo pipefail
folder=$(mktemp -d calls.XXXXXX)
"$@" >"$folder/dormant"
WEFT=trace:dir=$folder "$@" >"$folder/traced"
diff "$folder/dormant" "$folder/traced" >&2
trace-dump report --format=json "$folder" | /usr/bin/env python3 -ISc '
import json, sys
for name, calls in sorted((f["name"], f["calls"]) for f in json.load(sys.stdin)["functions"]):
    print(name, calls)'
rm -r "$folder"

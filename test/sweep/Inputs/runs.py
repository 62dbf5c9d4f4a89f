"""Prints each run of a sweep's JSON on a line, and checks that its command ends as the run did."""

import json
import subprocess
import sys

sweep = json.load(sys.stdin)
for run in sweep["runs"]:
    print(run["outcome"], run["function"], run["caller"], f'{run["file"]}:{run["line"]}', run["reproduce"])
    if "--repeat" in sys.argv and run["outcome"] != "hung":
        status = subprocess.run(run["reproduce"], shell=True, capture_output=True).returncode
        assert (status == 0) == (run["outcome"] == "passed"), run
print("unreached:", sweep["unreached_allocations"])

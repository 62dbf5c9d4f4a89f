"""Checks that a ring's calls are the last calls of a whole trace of the same run."""

import json
import sys

whole, ring = ([(call["name"], call["depth"], call["exit"]) for call in map(json.loads, open(path))]
               for path in sys.argv[1:])
# Calls are listed as they end, and those that began before the ring's window may be left out.
began_inside = [call for call in ring if call[0] not in ("main", "descend", "inFiber")][20:]
expected = [call for call in whole if call[0] not in ("main", "descend", "inFiber")]
assert 4000 < len(began_inside) < len(expected) / 4, (len(began_inside), len(expected))
assert began_inside == expected[-len(began_inside):]

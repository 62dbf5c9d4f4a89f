"""Checks that a ring's calls are the last calls of a whole trace of the same run."""

import json
import sys

# A call is listed when it ends.
whole, ring = ([(call["name"], call["depth"], call["exit"]) for call in map(json.loads, open(path))]
               for path in sys.argv[1:])
assert 4000 < len(ring) < len(whole) / 4, (len(ring), len(whole))
assert ring == whole[-len(ring):]

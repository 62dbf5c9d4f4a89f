"""Checks that a replay of ring-archive.c has an unbroken run of its last calls."""

import re
import sys

lines = sys.stdin.read().splitlines()
assert [line.split("(")[0] for line in lines[:2]] == ["main", "  phase"], lines[:3]
numbers = [int(match[1]) for line in lines if (match := re.match(r"    step\(number=(\d+)\)", line))]
# Uncompressed, the ring has room for 52,000.
assert 150_000 < len(numbers) < 600_000, len(numbers)
assert numbers == list(range(600_000 - len(numbers), 600_000))

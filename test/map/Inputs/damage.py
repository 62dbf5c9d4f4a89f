"""damage.py BINARY COUNT: with seeded random bytes changed, `weft map` still ends well, and its regions nest."""

import json
import random
import re
import subprocess
import sys
from pathlib import Path

sys.dont_write_bytecode = True
from check_map import check_copies_lie_in_their_parents, check_line_maps, check_regions_nest, output, require

binary, count = sys.argv[1], int(sys.argv[2])
original = Path(binary).read_bytes()
sections = re.findall(r"\] \.(?:debug_\w+|symtab|strtab|shstrtab) +\w+ +\w+ (\w+) (\w+)", output("llvm-readelf", "-SW", binary))
areas = [(int(offset, 16), int(size, 16)) for offset, size in sections]
section_table = int.from_bytes(original[40:48], "little")
areas += [(0, 64), (section_table, len(original) - section_table)]

refusals = 0
for seed in range(count):
    chance = random.Random(seed)
    damaged = bytearray(original)
    start, size = chance.choice(areas)
    for _ in range(chance.choice([1, 4, 30])):
        damaged[start + chance.randrange(size)] = chance.choice([0, 0xFF, chance.randrange(256)])
    Path("mutant").write_bytes(damaged)
    done = subprocess.run(["weft", "map", "--format=json", "--lines", "mutant"], capture_output=True, timeout=60)
    lines = done.stderr.splitlines()
    require(done.returncode in (0, 2) and len(lines) in (done.returncode // 2, 1)
            and all(line.startswith(b"weft: ") for line in lines), f"seed {seed}", done.returncode, *lines)
    refusals += done.returncode == 2
    if done.stdout:
        regions = json.loads(done.stdout)["regions"]
        check_copies_lie_in_their_parents(regions)
        check_regions_nest(regions)
        check_line_maps(regions)
require(0 < refusals < count, "damage", f"{refusals} of {count} were refused")

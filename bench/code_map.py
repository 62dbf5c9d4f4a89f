#!/usr/bin/env python3
"""Times `weft map` on 100,000 seeded addresses beside llvm-symbolizer, start-up included."""

import json
import random
import shlex
from pathlib import Path

from harness import CLANG, JSON, SCRIPT, Job, Words, benchmark, build, race, run

LOOK_UPS = 100_000
SYMBOLIZER = CLANG.replace("clang", "llvm-symbolizer")


def write_addresses(weft: Path, binary: Path, output: Path) -> None:
    regions = json.loads(run([weft, "map", "--format=json", binary]))["regions"]
    functions = [region for region in regions if region["inlined_into"] is None]
    chance = random.Random(9)
    chosen = chance.choices(functions, [function["size"] for function in functions], k=LOOK_UPS)
    output.write_text("".join(f"{function['start'] + chance.randrange(function['size']):#x}\n"
                              for function in chosen))


def reading(addresses: Path, command: Words) -> Job:
    return Job(["sh", "-c", f"exec {shlex.join(map(str, command))} < {shlex.quote(str(addresses))}"])


def main() -> None:
    with benchmark(__doc__) as bench:
        weft = bench.prefix / "bin/weft"
        for workload in (SCRIPT, JSON):
            binary = bench.scratch / f"{workload.name}.debug"
            if not binary.exists():
                build(workload, binary, ["-g"])
            addresses = binary.with_suffix(".addresses")
            write_addresses(weft, binary, addresses)
            costs = race({
                "weft map": reading(addresses, [weft, "map", binary, "-"]),
                "llvm-symbolizer": reading(addresses, [SYMBOLIZER, "--inlines", "--no-debuginfod", "--obj", binary]),
            }, bench.repeats)
            for name, cost in costs.items():
                print(f"{workload.name}: {name}: {cost.wall * 1000:.0f} ms, {cost.peak_kib / 1024:.0f} MiB")
            bench.targets.at_most(f"{workload.name}: time against llvm-symbolizer",
                                  costs["weft map"].wall / costs["llvm-symbolizer"].wall, 0.5)


if __name__ == "__main__":
    main()

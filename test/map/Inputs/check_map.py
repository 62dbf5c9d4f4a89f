"""Checks `weft map` on a binary against the rules in docs/code-map.md.

The witnesses are llvm-readelf and llvm-symbolizer. Prints counts, so that a test can tell that the
binary had what it was built to have.
"""

import argparse
import bisect
import functools
import json
import os
import random
import re
import subprocess
import sys
from collections import Counter, defaultdict


def output(*command, text=""):
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def require(condition, rule, *details):
    if not condition:
        sys.exit(f"{rule}: " + "\n  ".join(str(detail)[:600] for detail in details))


def end(region):
    return region["start"] + region["size"]


def whole(symbol):
    """The function that a split part or a clone belongs to."""
    return re.match(r"(__weft_\w+\.)?[^.@]*", symbol)[0]


@functools.cache
def real(path):
    return os.path.realpath(path) if path else None


def place(source):
    return real(source["file"]), source["line"], source["column"]


class Witnesses:
    def __init__(self, binary):
        self.binary = binary
        sections = re.findall(r"\[ *(\d+)\] \S+ +\w+ +(\w+) \w+ (\w+) \w+ +AX",
                              output("llvm-readelf", "-SW", binary))
        self.code = [(int(start, 16), int(size, 16)) for _, start, size in sections]
        code_indexes = {index for index, _, _ in sections}
        self.symbols = []
        self.marks = []
        self.names_at = defaultdict(set)
        for line in output("llvm-readelf", "-sW", binary).splitlines():
            words = line.split()
            if len(words) != 8 or words[6] not in code_indexes or words[3] == "SECTION":
                continue
            self.marks.append((int(words[1], 16), int(words[2]), words[3] == "FUNC"))
            if words[3] == "FUNC" or words[2] != "0":
                self.symbols.append((int(words[1], 16), int(words[2]), whole(words[7])))
                self.names_at[int(words[1], 16)].add(whole(words[7]))
        mangled = sorted({name for _, _, name in self.symbols})
        self.spelling = dict(zip(mangled, output("llvm-cxxfilt", text="\n".join(mangled)).splitlines()))

    def random_addresses(self, count):
        chance = random.Random(9)
        sections = chance.choices(self.code, [size for _, size in self.code], k=count)
        return [start + chance.randrange(size) for start, size in sections]

    def is_stretched(self, address):
        """llvm-symbolizer stretches a symbol without a size over whatever follows it: _init over the PLT,
        or the label of an empty basic block over padding. Those bytes belong to no function."""
        start, size, is_function = max(mark for mark in self.marks if mark[0] <= address)
        same_section = any(first <= start and address < first + length for first, length in self.code)
        return size == 0 and not (is_function and same_section)

    def stacks(self, addresses):
        """For each address, (symbol, place) from the innermost function outwards."""
        lines = output("llvm-symbolizer", "--inlines", "--no-demangle", "--no-debuginfod",
                       "--output-style=JSON", "--obj", self.binary,
                       text="".join(f"{address:#x}\n" for address in addresses)).splitlines()
        require(len(lines) == len(addresses), "llvm-symbolizer", "gave too few answers")
        return [[(whole(frame["FunctionName"]),
                  # Where DWARF is silent it offers the symbol table's file, with no folder.
                  (real(frame["FileName"] if "/" in frame["FileName"] else ""), frame["Line"], frame["Column"]))
                 for frame in json.loads(line)["Symbol"] if frame["FunctionName"]] for line in lines]


def check_every_function_is_reported(regions, witnesses):
    outermost = defaultdict(list)
    for region in regions:
        if region["inlined_into"] is None:
            outermost[region["start"]].append(region)
    for start, size, symbol in witnesses.symbols:
        # The variants of a constructor may be reported as one.
        own = [region for region in outermost[start]
               if witnesses.spelling.get(region["symbol"]) == witnesses.spelling[symbol]]
        require(len(own) == 1 and size in (0, own[0]["size"]), "rule 1", symbol, start, size, *outermost[start])


def check_copies_lie_in_their_parents(regions):
    for index, region in enumerate(regions):
        if region["inlined_into"] is not None:
            parent = regions[region["inlined_into"]]
            require(region["inlined_into"] < index and region["call"] is not None
                    and parent["start"] <= region["start"] and end(region) <= end(parent),
                    "rule 2", region, parent)


def check_regions_nest(regions):
    """Also that a region lies inside no other than those it was inlined into."""
    enclosing = []
    for index in sorted(range(len(regions)), key=lambda i: (regions[i]["start"], -regions[i]["size"], i)):
        region = regions[index]
        while enclosing and end(regions[enclosing[-1]]) <= region["start"]:
            enclosing.pop()
        require(region["size"] > 0, "rule 3", region)
        if region["alias"]:
            shared = regions[enclosing[0]]
            require((shared["start"], shared["size"]) == (region["start"], region["size"]), "rule 3", region)
            continue
        require(region["inlined_into"] == (enclosing[-1] if enclosing else None), "rule 3", region)
        require(not enclosing or end(region) <= end(regions[enclosing[-1]]), "rule 3", region)
        enclosing.append(index)


def line_at(region, address):
    return place(region["lines"][bisect.bisect(region["lines"], address, key=lambda row: row["address"]) - 1])


def check_line_maps(regions):
    for region in regions:
        starts = [row["address"] for row in region["lines"]]
        require(starts == sorted(set(starts)) and starts[0] == region["start"] and starts[-1] < end(region),
                "rule 4", region)
        if region["inlined_into"] is not None:
            parent = regions[region["inlined_into"]]
            rows = parent["lines"]
            after = bisect.bisect(rows, region["start"], key=lambda row: row["address"])
            require(place(rows[after - 1]) == place(region["call"])
                    and (after == len(rows) or rows[after]["address"] >= end(region)), "rule 4", region, parent)


def check_stacks(regions, witnesses, count):
    """Both the look-ups and the listed regions, with their lines, must give llvm-symbolizer's stack."""
    addresses = witnesses.random_addresses(count)
    answers = json.loads(output("weft", "map", "--format=json", witnesses.binary, "-",
                                text=" ".join(map(hex, addresses))))["addresses"]
    require([answer["address"] for answer in answers] == addresses, "stacks", "addresses are missing")
    by_address = sorted(set(addresses))
    holders = defaultdict(list)
    for region in regions:
        if not region["alias"]:
            first, last = (bisect.bisect_left(by_address, edge) for edge in (region["start"], end(region)))
            for address in by_address[first:last]:
                holders[address].insert(0, region)

    stretched = 0
    for address, answer, expected in zip(addresses, answers, witnesses.stacks(addresses)):
        stack = [(frame["symbol"], place(frame)) for frame in answer["stack"]]
        listed = [(region["symbol"], line_at(region, address)) for region in holders[address]]
        require(stack == listed, "look-up and listing differ", hex(address), stack, listed)
        if not stack and [source for _, source in expected] == [(None, 0, 0)] and witnesses.is_stretched(address):
            stretched += 1
            continue
        # Of several symbols for one address, any may stand for the outermost function.
        if stack and expected and {stack[-1][0], expected[-1][0]} <= witnesses.names_at[holders[address][-1]["start"]]:
            expected[-1] = stack[-1][0], expected[-1][1]
        require(stack == expected, "stack differs from llvm-symbolizer's", hex(address), *stack, "against", *expected)
    return stretched


def check(binary, addresses):
    regions = json.loads(output("weft", "map", "--format=json", "--lines", binary))["regions"]
    witnesses = Witnesses(binary)
    require(witnesses.symbols, "llvm-readelf", "lists no function")

    check_every_function_is_reported(regions, witnesses)
    check_copies_lie_in_their_parents(regions)
    check_regions_nest(regions)
    check_line_maps(regions)
    stretched = check_stacks(regions, witnesses, addresses)

    pieces = Counter(region["symbol"] for region in regions if region["inlined_into"] is None)
    print(f"{binary}: regions={len(regions)} inlined={len(regions) - pieces.total()}",
          f"split={sum(count > 1 for count in pieces.values())}",
          f"aliases={sum(region['alias'] for region in regions)} addresses={addresses}",
          f"in_no_function={stretched}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries", nargs="+")
    parser.add_argument("--addresses", type=int, default=1000)
    options = parser.parse_args()
    for path in options.binaries:
        check(path, options.addresses)

"""Writes a C++ program that calls functions with random signatures and values.

For each call the program prints, as JSON, what the function received and what its caller got.
usage: generate.py SEED FUNCTIONS
"""

import random
import sys
from dataclasses import dataclass
from typing import Callable

rng = random.Random(int(sys.argv[1]))
definitions = []


@dataclass
class Type:
    name: str
    make: Callable[[], str]  # an expression for a random value
    copyable: bool = True


def integer(name, bits, signed):
    def make():
        low, high = (-(1 << bits - 1), (1 << bits - 1) - 1) if signed else (0, (1 << bits) - 1)
        value = rng.choice([low, high, 0, 1, rng.randint(low, high), rng.randint(low, high)])
        value &= (1 << 128) - 1
        return f"({name})((Wide){value >> 64}ULL << 64 | {value & (1 << 64) - 1}ULL)"

    return Type(name, make)


def real(name):
    return Type(name, lambda: f"({name})({rng.randint(-99999, 99999)} / 64.0)")


def text():
    pieces = ["a", "pear", " ", '\\"', "\\\\", "\\n", "\\033", "\\u00e9", "\\u4e16", "0123456789"]
    return '"' + "".join(rng.choices(pieces, k=rng.choice([0, 1, 3, 12]))) + '"'


INTEGERS = [
    integer(*row)
    for row in [
        ("int8_t", 8, True), ("uint8_t", 8, False), ("short", 16, True), ("uint16_t", 16, False),
        ("int", 32, True), ("unsigned", 32, False), ("long", 64, True), ("uint64_t", 64, False),
        ("__int128", 128, True), ("Wide", 128, False),
    ]
]
SCALARS = INTEGERS + [
    real("float"), real("double"), real("float"), real("double"), real("long double"),
    Type("bool", lambda: rng.choice(["true", "false"])),
    Type("char", lambda: f"'{rng.choice('az09#')}'"),
    Type("Colour", lambda: rng.choice(["Colour::Red", "Colour::Green", "Colour(9)"])),
    Type("Address", lambda: f"Address({rng.choice([0, 16, 1 << 40])})"),
    Type("Text", lambda: rng.choice(["Text{}", f"Text{{{text()}}}", f"Text{{{text()}}}"])),
    Type("Floats", lambda: "Floats{1.5f, -2, 0.25f, %d}" % rng.randint(0, 99)),
    Type("Empty", lambda: "Empty{}"),
]
TEXTS = [Type(name, lambda name=name: f"{name}({text()})") for name in ["std::string", "std::string_view"]]


def struct(depth):
    name = f"S{len(definitions)}_{rng.randrange(1 << 30)}"
    members, makers, prints, inner = [], [], [], []
    for index in range(rng.choice([1, 2, 2, 3, 4])):
        if rng.random() < 0.1:
            bits = rng.randint(2, 31)
            members.append(f"int f{index} : {bits};")
            makers.append(lambda bits=bits: str(rng.randint(-(1 << bits - 1), (1 << bits - 1) - 1)))
        else:
            inner.append(any_type(depth - 1))
            members.append(f"{inner[-1].name} f{index};")
            makers.append(inner[-1].make)
        prints.append(f'field({index}, "f{index}", v.f{index});')
    aligned = "alignas(32) " if rng.random() < 0.05 else ""
    definitions.append(
        f"struct {aligned}{name} {{ {' '.join(members)} }};\n"
        f"void show(const {name} &v) {{ put(\"{{\"); {' '.join(prints)} put(\"}}\"); }}"
    )
    return Type(name, lambda: f"{name}{{{', '.join(make() for make in makers)}}}",
                copyable=all(member.copyable for member in inner))


def library(depth):
    item = any_type(depth - 1)
    kinds = ["optional", "unique_ptr", "shared_ptr", "pair", "array"]
    kind = rng.choice(kinds + ["vector"] * 2 * (item.copyable and item.name != "bool"))
    name = f"std::{kind}<{item.name}{dict(pair=', int', array=', 2').get(kind, '')}>"

    def make():
        if kind == "vector":
            return f"listOf<{item.name}>({', '.join(item.make() for _ in range(rng.randint(0, 3)))})"
        if kind in ("pair", "array"):
            return f"{name}{{{item.make()}, {item.make() if kind == 'array' else 7}}}"
        if rng.random() < 0.25:
            return f"{name}()"
        return f"{name}({'std::in_place, ' + item.make() if kind == 'optional' else f'new {item.name}({item.make()})'})"

    return Type(name, make, copyable=item.copyable and kind != "unique_ptr")


def any_type(depth):
    roll = rng.random() if depth > 0 else 0
    if roll < 0.5:
        return rng.choice(SCALARS + TEXTS)
    return struct(depth) if roll < 0.87 else library(depth)


functions, calls = [], []
for number in range(int(sys.argv[2])):
    only_scalars = rng.random() < 0.3
    pick = lambda: rng.choice(SCALARS[:-3]) if only_scalars else any_type(2)
    parameters = [pick() for _ in range(rng.choice([0, 1, 2, 3, 5, 9]))]
    result = pick()
    declared = ", ".join(
        (f"const {p.name} &" if not only_scalars and rng.random() < 0.25 else p.name + " ") + f"p{index}"
        for index, p in enumerate(parameters)
    )
    shown = " ".join(f'field({index}, "p{index}", p{index});' for index in range(len(parameters)))
    function = (
        f"{result.name} call{number}({declared}) {{\n"
        f'  put("{{\\"args\\": {{"); {shown} put("}}");\n  return {result.make()};\n}}'
    )
    is_method = rng.random() < 0.25
    functions.append(f"struct C{number} {{ {function} }};" if is_method else function)
    receiver = f"C{number}()." if is_method else ""
    arguments = ", ".join(p.make() for p in parameters)
    calls.append(f'void run{number}() {{ field(1, "result", {receiver}call{number}({arguments})); put("}}\\n"); }}')

print('#include "show.h"', *definitions, *functions, *calls, sep="\n")
print("int main() {", *(f"run{number}();" for number in range(len(calls))), "}")

"""Writes a C++ program that advises functions with random signatures, and checks what arrives.

usage: generate.py SEED FUNCTIONS
"""

import random
import sys

rng = random.Random(int(sys.argv[1]))

SCALARS = ["bool", "char", "signed char", "unsigned short", "int", "unsigned", "long", "__int128",
           "float", "double", "float", "double", "long double", "Colour", "const char *", "Floats"]
CLASSES = ["Empty", "Counted", "MoveOnly"]


def struct(name, inner):
    fields, makers, tests = [], [], []
    for index in range(rng.choice([1, 2, 2, 3, 4, 6])):
        kind = rng.choice(inner if rng.random() < 0.15 else SCALARS)
        fields.append(f"{kind} f{index};")
        makers.append(f"make(Tag<{kind}>(), n + {index})")
        tests.append(f"is(v.f{index}, n + {index})")
    aligned = "alignas(32) " if rng.random() < 0.08 else ""
    print(f"struct {aligned}{name} {{ {' '.join(fields)} }};\n"
          f"{name} make(Tag<{name}>, int n) {{ return {{{', '.join(makers)}}}; }}\n"
          f"bool is(const {name} &v, int n) {{ return {' && '.join(tests)}; }}")
    return name


print('#include "signatures.h"')
structs = []
for number in range(24):
    structs.append(struct(f"S{number}", structs + CLASSES))
types = SCALARS + CLASSES * 2 + structs
for number, name in enumerate(types):
    print(f"using T{number} = {name};")

cases = []
for number in range(int(sys.argv[2])):
    result = rng.randrange(len(types))
    parameters = [rng.randrange(len(types)) for _ in range(rng.choice([0, 1, 2, 3, 4, 9]))]
    declared = ", ".join(f"T{kind} {rng.choice(['', '', '', '', 'const &', '&&'])}p{index}"
                         for index, kind in enumerate(parameters))
    checks = "".join(f"arrived(is(p{index}, given + {index})); " for index in range(len(parameters)))
    function = f"T{result} call{number}({declared}) {{ {checks}return make(Tag<T{result}>(), ran()); }}"
    prefix = rng.choice(["", "static ", "template <int = 0> ", "method ", "virtual "])
    receiver = ""
    if prefix in ("method ", "virtual "):
        print(f"struct C{number} {{ {prefix.replace('method ', '')}{function} }} c{number};")
        receiver = f"c{number}."
    else:
        print(prefix + function)
    arguments = ", ".join(f"make(Tag<T{kind}>(), {index})" for index, kind in enumerate(parameters))
    print(f"bool run{number}(int n) {{ return is({receiver}call{number}({arguments}), n); }}")
    cases.append(f"{{run{number}, &accessTo<T{result}>, "
                 f"{{{', '.join(f'&accessTo<T{kind}>' for kind in parameters)}}}}}")

print("const Case cases[] = {", ",\n".join(cases), "};")
print("int main() { check(cases, sizeof cases / sizeof *cases); }")

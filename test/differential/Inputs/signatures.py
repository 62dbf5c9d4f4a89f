"""Writes a C program of random signatures, which checks that each argument and result arrives.

Callee fN copies its parameters to `seen`, and returns a value from `given`. The program prints
`wrong N` for each signature whose copies differ from what was given.
"""

import random
from dataclasses import dataclass

MAX_PARAMETERS = 40
RESULT_SLOT = MAX_PARAMETERS
INTEGERS = ["_Bool", "signed char", "unsigned char", "short", "unsigned short", "int", "unsigned",
            "long", "__int128", "unsigned __int128"]
FLOATS = ["float", "double", "long double", "_Float16", "_Complex float", "_Complex double"]
LANES = {"char": 1, "short": 2, "int": 4, "long": 8, "float": 4, "double": 8}
# Default promotions leave these as they are.
VARIADIC = {"int", "unsigned", "long", "double", "long double"}
CONVENTIONS = ["PRESERVING", "FOREIGN", "VECTORS"]

PRELUDE = f"""
int printf(const char *, ...);
void *memset(void *, int, __SIZE_TYPE__);
#define UNWOVEN __attribute__((no_instrument_function))
#define HELPER static UNWOVEN __attribute__((optnone, noinline))
#define OUT_OF_LINE __attribute__((noinline))
#define BITS(n) _BitInt(n > __BITINT_MAXWIDTH__ ? __BITINT_MAXWIDTH__ : n)
#define PRESERVING __attribute__((preserve_most))
#ifdef __x86_64__
#define FOREIGN __attribute__((ms_abi))
#define VECTORS __attribute__((vectorcall))
#else
#define FOREIGN __attribute__((preserve_all))
#define VECTORS __attribute__((aarch64_vector_pcs))
#endif
enum {{ Slots = {RESULT_SLOT + 1} }};
int calls;
static unsigned long state = 1;
HELPER unsigned long next(void) {{ return (state = state * 6364136223846793005 + 1) ^ state >> 29; }}
HELPER __int128 wide(void) {{ return (unsigned __int128)next() << 64 | next(); }}
"""

MAIN = f"""
UNWOVEN __attribute__((optnone, noinline)) static void check(int number) {{
  const signed char *types = signatures[number].types;
  signatures[number].call();
  int is_right = types[0] < 0 || arrived[types[0]]({RESULT_SLOT});
  for (int slot = 0; types[slot + 1] >= 0; ++slot)
    is_right &= arrived[types[slot + 1]](slot);
  if (!is_right)
    printf("wrong %d\\n", number);
}}
UNWOVEN __attribute__((force_align_arg_pointer)) int main(void) {{
  for (unsigned type = 0; type < sizeof fill / sizeof *fill; ++type)
    for (int slot = 0; slot < Slots; ++slot)
      fill[type](slot);
  for (unsigned number = 0; number < sizeof signatures / sizeof *signatures; ++number)
    check(number);
  printf("done\\n");
}}
"""


@dataclass
class Type:
    number: int
    definition: str
    # Each scalar inside: the text that reaches it from the object, and a value for it.
    leaves: list[tuple[str, str]]
    has_long_double: bool = False
    is_variadic: bool = False

    def __str__(self) -> str:
        return f"T{self.number}"

    def code(self) -> str:
        fills = "".join(f"given{self.number}[i]{path} = {value}; " for path, value in self.leaves)
        tests = " & ".join(f"(given{self.number}[i]{path} == seen{self.number}[i]{path})"
                           for path, _ in self.leaves)
        return (f"typedef {self.definition.replace('@', str(self))};\n"
                f"{self} given{self.number}[Slots], seen{self.number}[Slots];\n"
                f"HELPER void fill{self.number}(int i) {{ {fills}}}\n"
                f"HELPER int arrived{self.number}(int i) {{ int same = {tests or 1}; "
                f"memset(&seen{self.number}[i], 0, sizeof({self})); return same; }}\n")


def value_of(scalar: str) -> str:
    if "_Complex" in scalar:
        return "next() % 999 + next() % 999 * 1.0i"
    if scalar in FLOATS:
        return "next() % 2000 + 1" if scalar == "_Float16" else "next() / 3.0"
    return "1" if scalar == "_Bool" else "wide()"


def scalar_type(number: int, chance: random.Random) -> Type:
    name = chance.choice([*INTEGERS, *FLOATS, *[f"BITS({chance.randint(2, 200)})"] * 4])
    return Type(number, f"{name} @", [("", value_of(name))], name == "long double", name in VARIADIC)


def vector_type(number: int, chance: random.Random) -> Type:
    lane, size = chance.choice(list(LANES.items()))
    count = chance.choice([n for n in (1, 2, 2, 3, 4, 4, 8, 16) if n * size <= 64])
    return Type(number, f"{lane} @ __attribute__((ext_vector_type({count})))",
                [(f"[{index}]", value_of(lane)) for index in range(count)])


def record_type(number: int, chance: random.Random, earlier: list[Type]) -> Type:
    small = [type for type in earlier if len(type.leaves) <= 4]
    # Fields of one type make the homogeneous aggregates that travel in vector registers.
    choices = small if chance.random() < 0.6 else [chance.choice(small)]
    fields = chance.choices(choices, k=chance.choice([0, 1, 1, 2, 2, 2, 3, 4, 6]))
    is_union = chance.random() < 0.1
    leaves = [(f".m{index}{path}", value)
              for index, field in enumerate(fields[:1] if is_union else fields)
              for path, value in field.leaves]
    body = "".join(f"{field} m{index}; " for index, field in enumerate(fields))
    if not is_union and chance.random() < 0.15:
        length = chance.choice([3, 17, 100, 700])
        body += f"char bytes[{length}]; "
        leaves += [(f".bytes[{index}]", "next()") for index in (0, length // 2, length - 1)]
    attribute = chance.choice(["", "", "", "packed", *(f"aligned({n})" for n in (16, 32, 64))])
    keyword = "union" if is_union else "struct"
    return Type(number, f"{keyword} __attribute__(({attribute})) {{ {body}}} @", leaves,
                any(field.has_long_double for field in fields))


def make_types(chance: random.Random) -> list[Type]:
    types = [Type(0, "long @", [("", "next()")], is_variadic=True),
             Type(1, "double @", [("", "next() / 3.0")], is_variadic=True)]
    while len(types) < 36:
        number = len(types)
        types.append(scalar_type(number, chance) if number < 14 else
                     vector_type(number, chance) if number < 24 else
                     record_type(number, chance, types))
    return types


class Signature:
    def __init__(self, number: int, types: list[Type], chance: random.Random, conventions: bool):
        self.number = number
        self.style = chance.choice(["direct"] * 5 + ["static", "inlined", "pointer", "variadic",
                                                     "tail", "tail", "musttail"])
        # LLVM's guaranteed tail calls do not copy records that are passed in memory.
        usable = [type for type in types if self.style != "musttail" or type.number < 14
                  and "BITS" not in type.definition and "_Complex" not in type.definition]
        # Longs and doubles use up the registers, so that the other types land on the stack.
        fillers = types[:2] * chance.choice([0, 4, 30])
        count = chance.choice([0, 1, 2, 3, 5, 7, 9, 10, 12, 14, 18, chance.randint(19, MAX_PARAMETERS)])
        self.parameters = chance.choices(usable + fillers, k=count)
        self.result = chance.choice([None, *usable])
        self.named = count
        if self.style == "variadic" and count:
            self.named = chance.randint(1, count)
            self.parameters[self.named - 1:] = chance.choices(
                [type for type in types if type.is_variadic], k=count - self.named + 1)
        is_unusual = self.style in ("direct", "pointer") and chance.random() < 0.1
        # Plain Clang crashes on x87 values under some of these conventions.
        is_unusual &= not any(type and type.has_long_double for type in [self.result, *self.parameters])
        self.convention = chance.choice(CONVENTIONS) if is_unusual else ""
        self.convention *= conventions
        self.order = list(range(count))
        if self.style == "tail":
            self.order = chance.sample(self.order, chance.randint(count // 2, count))

    def head(self, name: str, slots: list[int], more: str = "") -> str:
        parameters = ", ".join(f"{self.parameters[slot]} p{slot}" for slot in slots)
        return f"{self.result or 'void'} {self.convention} {name}({parameters or 'void'}{more})"

    def given(self, slot: int) -> str:
        return f"given{self.parameters[slot].number}[{slot}]"

    def callee(self) -> str:
        is_variadic = self.named < len(self.parameters)
        body = "++calls; "
        body += f"__builtin_va_list rest; __builtin_va_start(rest, p{self.named - 1}); " * is_variadic
        for slot, type in enumerate(self.parameters):
            value = f"p{slot}" if slot < self.named else f"__builtin_va_arg(rest, {type})"
            body += f"seen{type.number}[{slot}] = {value}; "
        if self.result:
            body += f"return given{self.result.number}[{RESULT_SLOT}]; "
        linkage = {"static": "static OUT_OF_LINE", "inlined": "static"}.get(self.style, "OUT_OF_LINE")
        head = self.head(f"f{self.number}", list(range(self.named)), ", ..." * is_variadic)
        return f"{linkage} {head} {{ {body}}}\n"

    def code(self) -> str:
        text, name = self.callee(), f"f{self.number}"
        if self.style in ("tail", "musttail"):
            passed = ", ".join(f"p{slot}" if slot in self.order else self.given(slot)
                               for slot in range(len(self.parameters)))
            attribute = "__attribute__((musttail)) " * (self.style == "musttail")
            text += (f"OUT_OF_LINE {self.head(f't{self.number}', self.order)} "
                     f"{{ {attribute}return {name}({passed}); }}\n")
            name = f"t{self.number}"
        elif self.style == "pointer":
            text += f"__typeof__({name}) *volatile pointer{self.number} = {name};\n"
            name = f"pointer{self.number}"
        store = f"seen{self.result.number}[{RESULT_SLOT}] = " if self.result else ""
        return text + (f"UNWOVEN static void call{self.number}(void) "
                       f"{{ {store}{name}({', '.join(map(self.given, self.order))}); }}\n")

    def row(self) -> str:
        numbers = [self.result.number if self.result else -1,
                   *(type.number for type in self.parameters), -1]
        return f"{{call{self.number}, {{{', '.join(map(str, numbers))}}}}}"


def write_program(seed: int, count: int, conventions: bool) -> tuple[str, list[Signature]]:
    chance = random.Random(f"signatures {seed}")
    types = make_types(chance)
    signatures = [Signature(number, types, chance, conventions) for number in range(count)]

    def table(prefix: str) -> str:
        return ", ".join(f"{prefix}{type.number}" for type in types)

    return "".join([
        PRELUDE,
        *(item.code() for item in [*types, *signatures]),
        f"static void (*const fill[])(int) = {{{table('fill')}}};\n",
        f"static int (*const arrived[])(int) = {{{table('arrived')}}};\n",
        "static const struct { void (*call)(void); signed char types[Slots + 1]; } signatures[] = {\n",
        ",\n".join(signature.row() for signature in signatures),
        "};\n",
        MAIN,
    ]), signatures

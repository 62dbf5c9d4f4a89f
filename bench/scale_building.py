#!/usr/bin/env python3
"""How building, pointcuts, `weft run`, `weft sites` and `weft ctl` grow with their input."""

import os
import subprocess
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from growth import check_growth
from harness import CLANG, Bench, Job, Words, Workload, benchmark, build_if_stale, emptier, race, run

CLANGXX = [CLANG, "--driver-mode=g++"]
METHODS = 10  # of each class in the program that pointcuts are matched against

# Each selects the methods of one class there, or one of them.
TERM_KINDS: dict[str, Callable[[int], str]] = {
    "names": lambda index: f"app::net::Widget{index}::handle3",
    "wildcards": lambda index: f"*::Widget{index}::h*",
    "classes": lambda index: f"class:app::net::Widget{index}+",
    "files": lambda index: f"file:net/widget{index}.cpp",
}


def write(path: Path, lines: Iterable[str]) -> Path:
    """An unchanged file keeps its time, and so whatever was built from it."""
    text = "".join(line + "\n" for line in lines)
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return path


def compiling(bench: Bench, source: Path, *flags: str) -> dict[str, Job]:
    wrapper = bench.prefix / "bin/weft-c++"
    rest: Words = [*flags, "-c", source, "-o", source.with_suffix(".o")]
    return {"exact": Job([wrapper, *rest]), "light": Job([wrapper, "--weft-light", *rest])}


def start_up(bench: Bench) -> None:
    source = write(bench.scratch / "empty.c", ["int main(void) { return 0; }"])
    output, program = source.with_suffix(".o"), source.with_suffix("")
    steps: list[tuple[str, Words]] = [
        ("compile", ["-c", source, "-o", output]),
        ("link", [output, "-o", program]),
        ("link with --gc-sections", [output, "-Wl,--gc-sections", "-o", program])]
    for step, words in steps:
        costs = race({"weft": Job([bench.prefix / "bin/weft-cc", *words]), "clang": Job([CLANG, *words])},
                     max(bench.repeats, 10))
        weft, clang = costs["weft"].wall, costs["clang"].wall
        bench.targets.at_most(f"an empty program's {step}: {weft * 1000:.1f} ms, Clang {clang * 1000:.1f} ms; ratio",
                              weft / clang, 1.3)


def many_functions(bench: Bench, count: int) -> dict[str, Job]:
    source = write(bench.scratch / f"functions{count}.cpp", ["int step(int);", *(
        f"int function{index}(int value) {{ return step(value + {index}) + 1; }}" for index in range(count))])
    plugin = f"-fpass-plugin={bench.prefix}/lib/weft/weft.so"
    return {**compiling(bench, source, "-O2"),
            "bare flag, -O0": Job([*CLANGXX, plugin, "-c", source, "-o", source.with_suffix(".o")])}


def hierarchy(bench: Bench, base_of: Callable[[int], int], count: int) -> dict[str, Job]:
    source = write(bench.scratch / f"classes{count}.cpp", ["struct Class0 {};", *(
        f"struct Class{index} : Class{base_of(index)} {{ int get(); }}; int Class{index}::get() {{ return 1; }}"
        for index in range(1, count + 1))])
    return compiling(bench, source, "--weft-scope=class:Class0+")


def nested_templates(bench: Bench, depth: int) -> dict[str, Job]:
    """Written out in full, each level's name would be twice as long as the last."""
    source = write(bench.scratch / f"templates{depth}.cpp", [
        "template <class Left, class Right> struct Pair { static void use(Left *) {} };",
        "using Level0 = int;",
        *(f"using Level{level + 1} = Pair<Level{level}, void(Level{level} *)>;"
          f"void use{level}() {{ Level{level + 1}::use(nullptr); }}" for level in range(depth))])
    return compiling(bench, source)


def rules_file(bench: Bench, kind: str, count: int) -> str:
    return f'@"{write(bench.scratch / f"{kind}{count}.rules", map(TERM_KINDS[kind], range(count)))}"'


def large_rules(bench: Bench, count: int) -> dict[str, Job]:
    source = widgets(bench, 100)
    return {kind: compiling(bench, source, f"--weft-scope={rules_file(bench, kind, count)}")["exact"]
            for kind in TERM_KINDS}


def cmake_project(bench: Bench, count: int) -> dict[str, Job]:
    """One program and its static libraries, of one file each."""
    folder = bench.scratch / f"project{count}"
    parts = [f"part{index}" for index in range(count)]
    for part in parts:
        write(folder / f"{part}.c", [f"int {part}(void) {{ return 0; }}"])
    write(folder / "main.c", [*(f"int {part}(void);" for part in parts),
                              f"int main(void) {{ return {' + '.join(part + '()' for part in parts)}; }}"])
    write(folder / "CMakeLists.txt", [
        "cmake_minimum_required(VERSION 3.25)", "project(Parts C)",
        *(f"add_library({part} {part}.c)" for part in parts),
        "add_executable(app main.c)", f"target_link_libraries(app {' '.join(parts)})",
        "if(BY_HAND)", "find_package(Weft REQUIRED)", *(f"weft_weave({part} LIGHT)" for part in parts), "endif()"])

    def configure(output: Path, *flags: str | Path) -> Job:
        return Job(["cmake", "-G", "Ninja", "-S", folder, "-B", output, *flags], {"CC": CLANG},
                   before=emptier(output))

    woven = folder / "woven"
    return {
        "configure with weft_weave": configure(folder / "by-hand", "-DBY_HAND=ON",
                                               f"-DCMAKE_PREFIX_PATH={bench.prefix}"),
        "configure with the toolchain file": configure(
            woven, "--toolchain", bench.prefix / "lib/cmake/Weft/toolchain.cmake"),
        "build": Job(["ninja", "-j1", "-C", woven], before=partial(run_quietly, ["ninja", "-C", woven, "clean"])),
        "link": Job(["ninja", "-j1", "-C", woven], before=(woven / "app").unlink),
    }


def run_quietly(command: Words) -> None:
    run(command)


def widgets(bench: Bench, sites: int) -> Path:
    """A program that calls one method of each class, says so, and waits for its input to end."""
    classes = range(sites // METHODS)
    methods = " ".join(f"[[gnu::used]] static void handle{index}() {{}}" for index in range(METHODS))
    return write(bench.scratch / f"widgets{sites}.cpp", [
        "#include <unistd.h>",
        *(f'#line 1 "src/net/widget{index}.cpp"\nnamespace app::net {{ struct Widget{index} {{ {methods} }}; }}'
          for index in classes),
        '#line 1 "src/main.cpp"', "int main(int count, char **) {",
        *(f"app::net::Widget{index}::handle3();" for index in classes),
        'char byte; if (count > 1 && write(1, "\\n", 1) == 1) return read(0, &byte, 1); }'])


def widget_program(bench: Bench, sites: int) -> Path:
    source = widgets(bench, sites)
    return build_if_stale(Workload(source.name, [source]), source.with_suffix(""),
                          ["-O0", "--weft-light", "-fuse-ld=lld"], bench.prefix)


def matching(bench: Bench, servers: ExitStack, sites: int) -> dict[str, Job]:
    program = widget_program(bench, sites)
    weft, traces = bench.prefix / "bin/weft", bench.scratch / "traces"
    empty = emptier(traces)
    empty()
    server = servers.enter_context(subprocess.Popen(
        [program, "wait"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=bench.scratch,
        env={**os.environ, "WEFT": "control"}))
    assert server.stdout and server.stdout.readline()
    control: Words = [weft, "ctl", str(server.pid)]

    rules = {kind: rules_file(bench, kind, sites // METHODS) for kind in TERM_KINDS}
    typos = ",".join(f"app::net::Wigdet{index}::handle" for index in range(10))
    return {
        **{f"WEFT with {kind}": Job([program], {"WEFT": f"trace:{terms}"}, traces, empty)
           for kind, terms in {**rules, "ten typos": typos}.items()},
        "weft run": Job([weft, "run", "-p", rules["wildcards"], program], cwd=traces, before=empty),
        "weft sites": Job([weft, "sites", program]),
        "weft sites as JSON, with classes": Job([weft, "sites", "--format=json", program, rules["classes"]]),
        "weft ctl on, with files": Job([*control, "on", rules["files"]],
                                       before=partial(run_quietly, [*control, "off"])),
    }


def many_processes(bench: Bench, count: int) -> dict[str, Job]:
    traces = bench.scratch / "traces"
    script = f'for each in $(seq {count}); do "$0"; done'
    return {"weft run": Job([bench.prefix / "bin/weft", "run", "sh", "-c", script, widget_program(bench, 100)],
                            cwd=traces, before=emptier(traces))}


def main() -> None:
    with benchmark(__doc__) as bench, ExitStack() as servers:
        os.environ["WEFT_CLANG"] = CLANG
        start_up(bench)
        check_growth(bench, "functions in one file", 1, 300, partial(many_functions, bench))
        check_growth(bench, "classes with one base", 1, 300, partial(hierarchy, bench, lambda _: 0))
        check_growth(bench, "levels of inheritance", 1, 30, partial(hierarchy, bench, lambda index: index - 1))
        check_growth(bench, "levels of nested templates", 1, 20, partial(nested_templates, bench))
        check_growth(bench, "terms in a scope", 1, 20_000, partial(large_rules, bench))
        check_growth(bench, "CMake libraries", 1, 15, partial(cmake_project, bench))
        check_growth(bench, "sites, and a term for every ten", 100, 5_000, partial(matching, bench, servers))
        check_growth(bench, "processes", 1, 30, partial(many_processes, bench))


if __name__ == "__main__":
    main()

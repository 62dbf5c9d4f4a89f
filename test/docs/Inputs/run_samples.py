"""Runs the samples of each page in order, in a folder that has examples/ and a CMake project for
examples/shop. Links between files must lead somewhere.

sh       is run
sh long  takes minutes; with --long it is run in a copy of Weft's source
c, cpp   is compiled, and run too if it has a main function
cmake    is added to that project
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

PROJECT = """cmake_minimum_required(VERSION 3.25)
project(Shop CXX)
add_executable(shop examples/shop/main.cpp examples/shop/shop.cpp)
"""

parser = argparse.ArgumentParser()
parser.add_argument("--prefix", required=True)
parser.add_argument("--long", action="store_true")
parser.add_argument("pages", type=Path, nargs="+")
options = parser.parse_args()
pages = options.pages
root = Path(__file__).resolve().parents[3]
os.environ["PREFIX"] = options.prefix
failures = []
samples = 0


def run(page, script, folder):
    done = subprocess.run(["bash", "-e", "-c", script], cwd=folder, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    if done.returncode != 0:
        failures.append(f"{page.name}: status {done.returncode} from\n{script}\n{done.stdout[-1500:]}")


def compile_sample(page, code, source):
    source.write_text(code)
    compiler = "weft-cc" if source.suffix == ".c" else "weft-c++ -std=c++17"
    rest = "-o sample && ./sample" if re.search(r"^int main\(", code, re.M) else "-fsyntax-only"
    run(page, f"{compiler} {source.name} {rest}", source.parent)


def run_in_source(page, script, folder):
    shutil.copytree(root, folder, ignore=lambda parent, names: [
        name for name in names if name == ".git" or Path(parent, name, "CMakeCache.txt").exists()])
    run(page, 'PREFIX="$PWD/installed"\n' + script, folder)


def build_with_cmake(page, code, folder):
    shutil.copytree(root / "examples", folder / "examples")
    (folder / "CMakeLists.txt").write_text(PROJECT + code)
    script = 'CC=clang CXX=clang++ cmake -G Ninja -B out -DCMAKE_PREFIX_PATH="$PREFIX" '
    # Weft is taken from here, and test/build/fetch-content.test spends the minutes to build it.
    if "FetchContent" in code:
        script += f"-Dweft_url=unused -DFETCHCONTENT_SOURCE_DIR_WEFT={shlex.quote(str(root))}\n"
        script += "grep -q -e -fpass-plugin= out/build.ninja"
    else:
        script += "\nninja -C out\nweft sites out/shop"
    run(page, script, folder)


for page in pages:
    folder = Path(page.stem)
    shutil.copytree(root / "examples", folder / "examples")
    (folder / "CMakeLists.txt").write_text(PROJECT)
    text = page.read_text()
    for language, code in re.findall(r"^```(sh|sh long|c|cpp|cmake)\n(.*?)^```$", text, re.M | re.S):
        samples += 1
        if language == "sh":
            run(page, code, folder)
        elif language == "cmake":
            build_with_cmake(page, code, folder / f"sample{samples}")
        elif language != "sh long":
            compile_sample(page, code, folder / f"sample{samples}.{language}")
        elif options.long:
            run_in_source(page, code, folder / f"sample{samples}")
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", re.sub(r"```.*?```|`[^`\n]*`", "", text, flags=re.S)):
        if not (page.parent / target).exists():
            failures.append(f"{page.name}: there is no {target}")

assert samples > len(pages)
sys.exit("\n".join(failures) or None)

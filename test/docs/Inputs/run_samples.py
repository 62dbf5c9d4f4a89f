"""Runs the `sh` blocks of each page in order, in a folder that has examples/, and builds its `c` and
`cpp` blocks. One with a main function is run too. Links between files must lead somewhere."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

pages = [Path(name) for name in sys.argv[1:]]
root = pages[0].parent
failures = []
samples = 0


def run(page, script, folder):
    done = subprocess.run(["bash", "-e", "-c", script], cwd=folder, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    if done.returncode != 0:
        failures.append(f"{page.name}: status {done.returncode} from\n{script}\n{done.stdout[-1500:]}")


for page in pages:
    folder = Path(page.stem)
    shutil.copytree(root / "examples", folder / "examples")
    text = page.read_text()
    for language, code in re.findall(r"^```(sh|c|cpp)\n(.*?)^```$", text, re.M | re.S):
        samples += 1
        if language == "sh":
            run(page, code, folder)
            continue
        source = f"sample{samples}.{language}"
        (folder / source).write_text(code)
        compiler = "weft-cc" if language == "c" else "weft-c++ -std=c++17"
        is_program = re.search(r"^int main\(", code, re.M)
        run(page, f"{compiler} {source} " + ("-o sample && ./sample" if is_program else "-fsyntax-only"), folder)
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", re.sub(r"```.*?```|`[^`\n]*`", "", text, flags=re.S)):
        if not (page.parent / target).exists():
            failures.append(f"{page.name}: there is no {target}")

assert samples > len(pages)
sys.exit("\n".join(failures) or None)

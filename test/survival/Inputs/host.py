"""Calls a library from a thread that is older than it, from a child, and after loading it again."""

import _ctypes
import ctypes
import os
import sys
from concurrent.futures import ThreadPoolExecutor


def use(library):
    return sum(library.plugin_run(1) for _ in range(1000))


with ThreadPoolExecutor(1) as pool:
    pool.submit(int).result()
    library = ctypes.CDLL(sys.argv[1])
    total = pool.submit(use, library).result()

if os.fork() == 0:
    os._exit(use(library) != total)
assert os.wait()[1] == 0

_ctypes.dlclose(library._handle)
assert use(ctypes.CDLL(sys.argv[1])) == total
print("total", total)

"""Checks that an export shows what a generated program printed.

usage: compare.py PRINTED EXPORT COUNT
"""

import json
import re
import struct
import sys


def load(path):
    # The generator's reals are exact as floats, whose shortest digits need rounding back.
    as_float = lambda text: struct.unpack("f", struct.pack("f", float(text)))[0]
    return [json.loads(line, parse_float=as_float) for line in open(path, encoding="utf-8")]


printed = load(sys.argv[1])
traced = {int(re.sub(r".*call", "", call["name"])): call for call in load(sys.argv[2])}
assert len(printed) == len(traced) == int(sys.argv[3]), (len(printed), len(traced))
for number, expected in enumerate(printed):
    call = traced[number]
    arguments = call.get("args", {})
    assert (arguments.pop("this", None) is not None) == ("::" in call["name"]), call
    shown = {"args": arguments, "result": call["result"]}
    assert shown == expected, f"{call['name']}\nprinted {expected}\ntraced  {shown}"

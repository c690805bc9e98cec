"""Runs a program that the window has offered, and holds its `answer` to the command's JSON on standard input."""

import dataclasses
import json
import math
import runpy
import sys

import tdscope


def count_equal(ours, theirs, where):
    """Compares the fields that both have, and returns how many values those are."""
    if dataclasses.is_dataclass(ours):
        ours = {field.name: getattr(ours, field.name) for field in dataclasses.fields(ours)}
    if isinstance(theirs, dict):
        theirs = {**theirs, **theirs.get("stats", {})}
        return sum(count_equal(ours[name], theirs[name], f"{where}.{name}") for name in theirs if name in ours)
    if isinstance(theirs, list):
        ours = [ours] if isinstance(ours, str) else ours
        return sum(count_equal(*pair, f"{where}[{i}]") for i, pair in enumerate(zip(ours, theirs, strict=True)))
    assert ours == theirs or (theirs == "nan" and math.isnan(ours)), f"{where} is {ours!r}, and not {theirs!r}"
    return 1


answer, printed = runpy.run_path(sys.argv[1])["answer"], json.load(sys.stdin)
if isinstance(answer, tdscope.Leaf):
    answer, printed = answer.to_numpy().tolist(), printed["values"]
elif "nodes" in printed:
    answer = answer if isinstance(answer, list) else [answer]
    printed = [node for node in printed["nodes"] if "stats" in node]
elif isinstance(answer, list):
    (printed,) = (
        printed[name] for name in {"problems", "top", "episodes", "tokens", "differences", "series"} & {*printed}
    )
assert count_equal(answer, printed, "answer") > 1

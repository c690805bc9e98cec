"""Times the reference cases in the installed Python tensordict, and writes results that tdscope can compare with.

The time of calling an empty function in the same loop is taken off, so that the harness does not count against Python.
"""

import argparse
import gc
import json
import sys
import time
from importlib.metadata import version
from pathlib import Path

from python_cases import CASES, Case, Work

BATCH_NANOSECONDS = 50_000
Row = dict[str, object]


def nanoseconds_each(work: Work, count: int) -> float:
    turns = range(count)
    start = time.perf_counter_ns()
    for _ in turns:
        work()
    return (time.perf_counter_ns() - start) / count


def time_case(case: Case, seconds: float, repetitions: int, overhead: float) -> list[Row]:
    made = case()
    work, prepare = made if isinstance(made, tuple) else (made, None)
    work()
    count = 1
    while prepare is None and nanoseconds_each(work, count) * count < BATCH_NANOSECONDS:
        count *= 2
    rows: list[Row] = []
    for _ in range(repetitions):
        gc.collect()
        batches: list[float] = []
        deadline = time.perf_counter() + seconds
        while not batches or time.perf_counter() < deadline:
            if prepare is not None:
                prepare()
            batches.append(nanoseconds_each(work, count) - overhead)
        rows.append({"real_time": sum(batches) / len(batches), "max_ns": max(batches), "time_unit": "ns"})
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="a JSON file in Google Benchmark's form")
    parser.add_argument("--filter", default="", help="only cases whose name holds this text")
    parser.add_argument("--seconds", type=float, default=0.2, help="for each repetition of each case")
    parser.add_argument("--repetitions", type=int, default=3)
    arguments = parser.parse_args()
    gc.freeze()  # or each collection would go through all of torch
    overhead = min(nanoseconds_each(lambda: None, 10_000) for _ in range(20))

    results: list[Row] = []
    for name, case in CASES.items():
        if arguments.filter not in name:
            continue
        try:
            rows = time_case(case, arguments.seconds, arguments.repetitions, overhead)
        except Exception as error:
            rows = [{"error_occurred": True, "error_message": f"Python cannot run it: {error!r}"[:200]}]
            print(f"{name}: {rows[0]['error_message']}", file=sys.stderr)
        results += [{"name": f"tensordict/{name}", "run_type": "iteration", **row} for row in rows]
    title = f"Python tensordict {version('tensordict')} on torch {version('torch')}"
    arguments.output.write_text(json.dumps({"context": {"title": title}, "benchmarks": results}, indent=1))


if __name__ == "__main__":
    main()

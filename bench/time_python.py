"""Times the reference cases in the installed Python tensordict, and writes results that tdscope can compare with.

The method is that of the C++ side: many short passes over all the cases, of which each case's quickest round counts.
The time of calling an empty function in the same loop is taken off, so that the harness does not count against Python.
"""

import argparse
import gc
import json
import math
import sys
import time
from importlib.metadata import version
from pathlib import Path

from python_cases import CASES, Case, Work

ROUND_NANOSECONDS = 50_000
SECONDS_EACH_PASS = 0.1 / 30
Row = dict[str, object]


def nanoseconds_each(work: Work, count: int) -> float:
    turns = range(count)
    start = time.perf_counter_ns()
    for _ in turns:
        work()
    return (time.perf_counter_ns() - start) / count


class Timer:
    """A case that is set up, with the number of calls that make a round long enough to time."""

    def __init__(self, case: Case) -> None:
        made = case()
        self.work: Work = made[0] if isinstance(made, tuple) else made
        self.prepare: Work | None = made[1] if isinstance(made, tuple) else None
        self.work()
        self.count = 1
        while self.prepare is None and nanoseconds_each(self.work, self.count) * self.count < ROUND_NANOSECONDS:
            self.count *= 2

    def rounds(self, seconds: float) -> list[float]:
        # The other cases have run since the last pass, so the first round finds cold caches.
        times: list[float] = []
        deadline = time.perf_counter() + seconds
        while len(times) < 2 or time.perf_counter() < deadline:
            if self.prepare is not None:
                self.prepare()
            times.append(nanoseconds_each(self.work, self.count))
        return times


def row_of(name: str, **fields: object) -> Row:
    return {"name": f"tensordict/{name}", "run_type": "iteration", **fields}


def time_repetition(timers: dict[str, Timer], seconds: float) -> list[Row]:
    passes = max(1, round(seconds / SECONDS_EACH_PASS))
    overhead = math.inf
    times: dict[str, list[float]] = {name: [] for name in timers}
    for _ in range(passes):
        gc.collect()
        overhead = min(overhead, nanoseconds_each(lambda: None, 10_000))
        for name, timer in timers.items():
            times[name] += timer.rounds(seconds / passes)
    return [
        row_of(name, real_time=min(rounds) - overhead, max_ns=max(rounds) - overhead, time_unit="ns")
        for name, rounds in times.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="a JSON file in Google Benchmark's form")
    parser.add_argument("--filter", default="", help="only cases whose name holds this text")
    parser.add_argument("--seconds", type=float, default=0.2, help="for each repetition of each case")
    parser.add_argument("--repetitions", type=int, default=3)
    arguments = parser.parse_args()

    bytearray(8 << 20)  # settles the allocator; see bench/reference/harness.cpp
    results: list[Row] = []
    timers: dict[str, Timer] = {}
    for name, case in CASES.items():
        if arguments.filter not in name:
            continue
        try:
            timers[name] = Timer(case)
        except Exception as error:
            message = f"Python cannot run it: {error!r}"[:200]
            results.append(row_of(name, error_occurred=True, error_message=message))
            print(f"{name}: {message}", file=sys.stderr)
    gc.freeze()  # or each collection would go through all of torch, and every case's data

    for _ in range(arguments.repetitions):
        results += time_repetition(timers, arguments.seconds)
    title = f"Python tensordict {version('tensordict')} on torch {version('torch')}"
    context = {"title": title, "language": "python"}
    arguments.output.write_text(json.dumps({"context": context, "benchmarks": results}, indent=1))


if __name__ == "__main__":
    main()

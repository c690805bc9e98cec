"""Times a user's tensordict on their dataset. tdscope-bench has this text inside it, and runs it with `python -c`.

It is given the folder, the number of rows, the batch sizes and the keys, and prints a JSON object of seconds.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable

import torch
from tensordict import TensorDict


def median_seconds(work: Callable[[], object], seconds: float) -> float:
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while len(times) < 3 or time.perf_counter() < deadline:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def sampling_seconds(data: TensorDict, rows: int, count: int) -> float:
    def sample() -> object:
        return data[torch.randint(rows, (count,))]

    # A training job's pages are in its page tables, and not merely in the cache.
    for _ in range(min(4 * rows, 1 << 18) // count):
        sample()
    return median_seconds(sample, 0.3)


def refuse_pickles(event: str, _arguments: tuple[object, ...]) -> None:
    if event == "pickle.find_class":
        raise SystemExit("load_memmap would execute a pickle in this dataset")


def main() -> None:
    sys.addaudithook(refuse_pickles)
    folder, described = sys.argv[1:]
    job = json.loads(described)
    seconds = {"open": median_seconds(lambda: TensorDict.load_memmap(folder), 0.3)}
    data = TensorDict.load_memmap(folder).select(*map(tuple, job["keys"]))
    for count in job["counts"]:
        seconds[f"sample/{count}"] = sampling_seconds(data, job["rows"], count)
    print("\n" + json.dumps(seconds))


main()

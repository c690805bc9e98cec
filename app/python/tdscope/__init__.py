"""Inspect memory-mapped tensor dicts, replay buffers and weights.

>>> tdscope.show(td)  # the window, on the desktop or in a notebook's cell
>>> tdscope.assert_mapped(td)  # is every leaf still mapped?
>>> tdscope.open("buffer").stats(("next", "reward")).mean
"""

from . import _native, _runtime
from ._dataset import Dataset, Outcome, sample
from ._dataset import open as open
from ._errors import Error
from ._errors import Warning as Warning
from ._keys import Key
from ._leaf import Leaf
from ._results import (
    Benchmark,
    BenchmarkCase,
    Checkpoint,
    Device,
    Difference,
    Differences,
    Episode,
    Episodes,
    Found,
    Layer,
    LeafOutcome,
    Node,
    Prepared,
    Problem,
    Problems,
    RankedRow,
    Series,
    Statistics,
    Token,
    Tokens,
    Top,
)
from ._sampler import Sampler
from ._series import series
from ._shards import Slurm
from ._show import View, show
from ._storage import Verdict, Verdicts, WatchReport, assert_mapped, storage, watch
from ._tables import Results

__version__: str = _native.version
# Less `open` and `Warning`, which `import *` would put in place of Python's own.
__all__ = [
    "Benchmark",
    "BenchmarkCase",
    "Checkpoint",
    "Dataset",
    "Device",
    "Difference",
    "Differences",
    "Episode",
    "Episodes",
    "Error",
    "Found",
    "Key",
    "Layer",
    "Leaf",
    "LeafOutcome",
    "Node",
    "Outcome",
    "Prepared",
    "Problem",
    "Problems",
    "RankedRow",
    "Results",
    "Sampler",
    "Series",
    "Slurm",
    "Statistics",
    "Token",
    "Tokens",
    "Top",
    "Verdict",
    "Verdicts",
    "View",
    "WatchReport",
    "assert_mapped",
    "sample",
    "series",
    "show",
    "storage",
    "watch",
]

_runtime.start()

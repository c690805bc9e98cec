"""Layers through several checkpoints."""

import os
from collections.abc import Iterable

from . import _native
from ._dataset import Dataset, Path, open
from ._errors import warn
from ._results import Checkpoint, Layer, Series, made_from
from ._tables import Results


def series(checkpoints: Iterable[Dataset | Path]) -> Series:
    """Each leaf's norm, change, drift, largest value and NaN count in checkpoints of any formats, on one machine.

    They are put in order by the numbers in their paths. One that shares no key with the others is left out.
    """
    if isinstance(checkpoints, str | os.PathLike):
        raise TypeError("series takes several checkpoints, such as glob.glob('run/step_*')")
    opened = [each if isinstance(each, Dataset) else open(each) for each in checkpoints]
    answer = _native.series([each._source.snapshot for each in opened])
    warn(f"left out: {line}" for line in answer["left_out"])
    layers = Series(made_from(Layer, answer["series"]))
    layers.checkpoints = Results(made_from(Checkpoint, answer["checkpoints"]))
    return layers

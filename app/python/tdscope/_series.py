"""Layers through several checkpoints."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ._dataset import Dataset, Path, open
from ._operations import run, takes_options_of
from ._results import Checkpoint, Layer, Series, made_from
from ._tables import Results

if TYPE_CHECKING:
    from . import _keywords
    from ._keywords import Unpack


@takes_options_of("series")
def series(checkpoints: Iterable[Dataset | Path], **options: Unpack[_keywords.Series]) -> Series:
    """Each leaf's norm, change, drift, largest value and NaN count in checkpoints of any formats, on one machine.

    They are put in order by the numbers in their paths. One that shares no key with the others is left out.
    """
    if isinstance(checkpoints, str | os.PathLike):
        raise TypeError("series takes several checkpoints, such as glob.glob('run/step_*')")
    opened = [each if isinstance(each, Dataset) else open(each) for each in checkpoints]
    answer = run("series", [each._source for each in opened], options, rests_on_rows=False).fields
    layers = Series(made_from(Layer, answer["series"]))
    layers.checkpoints = Results(made_from(Checkpoint, answer["checkpoints"]))
    return layers

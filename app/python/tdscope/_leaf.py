"""A leaf of an open dataset."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ._errors import BadIndexError, Error, HandoverError, warn
from ._keys import Key, Names, index_text, key_of
from ._operations import run, takes_options_of
from ._results import Statistics, made_from
from ._source import Source
from ._tables import Results, html_table

if TYPE_CHECKING:
    from . import _keywords
    from ._keywords import Unpack

_CPU = (1, 0)


def numpy_lacks(dtype: str) -> bool:
    return dtype in ("bfloat16", "complex32") or dtype.startswith("float8")


@contextmanager
def as_index_error() -> Iterator[None]:
    try:
        yield
    except Error as error:
        raise BadIndexError(str(error), error.file, error.cause) from None


def statistics_in(scan: dict[str, Any]) -> list[Statistics]:
    def fields_of(node: dict[str, Any]) -> dict[str, Any]:
        own = {"key": node["key"], **node["stats"]}
        if "channels" in node:
            own["channels"] = Results(made_from(Statistics, ({"key": node["key"], **c} for c in node["channels"])))
        return own

    return made_from(Statistics, (fields_of(node) for node in scan["nodes"] if "stats" in node))


class Leaf:
    """A tensor of a dataset, or a part of one. Indexing it by NumPy's rules reads nothing.

    `numpy.asarray(leaf)`, `torch.from_dlpack(leaf)` and `leaf.to_torch()` give the values. A plain slice of a mapped
    leaf is not copied. Writing into the result never changes the file.
    """

    def __init__(self, source: Source, names: Names, index: str = "", key: Key | None = None) -> None:
        self._source, self._names, self._index = source, names, index
        self._node = source.snapshot.nodes(names, index, True)[0]
        self.key: Key = key_of(names) if key is None else key

    @property
    def shape(self) -> tuple[int, ...]:
        """For a jagged leaf, only the number of its components."""
        return (len(self._node["shapes"]),) if self.is_jagged else tuple(self._node["shape"])

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def dtype(self) -> str:
        """torch's name, without "torch."."""
        return str(self._node["dtype"])

    @property
    def nbytes(self) -> int:
        return int(self._node["bytes"])

    @property
    def mapped(self) -> bool:
        """True where the values are read from a mapping of their file."""
        return bool(self._node["mapped"])

    @property
    def is_jagged(self) -> bool:
        """True if its rows differ in shape. One row of it is a plain tensor."""
        return bool(self._node["kind"] == "jagged")

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a leaf of no dimensions has no length")
        return self.shape[0]

    def __getitem__(self, index: Any) -> Leaf:
        source, names = self._source, self._names
        if self._index:
            source, names = source.view(names, self._index), names[-1:]
        with as_index_error():
            return Leaf(source, names, index_text(index), self.key)

    def __iter__(self) -> Iterator[Leaf]:
        return (self[row] for row in range(len(self)))

    @takes_options_of("stats")
    def stats(self, **options: Unpack[_keywords.Stats]) -> Statistics:
        """Scans every value, where the dataset is."""
        scan = run("stats", [self._source], options, key=self._names, index=self._index).fields
        if error := scan["nodes"][0].get("error"):
            raise Error(error)
        return statistics_in(scan)[0]

    @takes_options_of("export")
    def export(self, file: str | os.PathLike[str], **options: Unpack[_keywords.Export]) -> None:
        """Writes a .npy, .csv or .bin file on this machine."""
        run("export", [self._source], options, {"output": file}, key=self._names, index=self._index)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CPU

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        if self.is_jagged:
            raise HandoverError(f"{self.key!r} is jagged; take one row of it, or use to_torch()")
        if dl_device is not None and tuple(dl_device) != _CPU:
            raise HandoverError("the values can be handed over only on the CPU")
        warn(self._source.guesses)
        is_versioned = max_version is not None and max_version[0] >= 1
        try:
            return self._source.snapshot.dlpack(self._names, self._index, copy, is_versioned)
        except Error as error:
            if copy is not False:
                raise
            raise HandoverError(str(error), error.file, error.cause) from None

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        """A dtype that NumPy lacks is widened, exactly, to float32 or complex64."""
        import numpy

        if numpy_lacks(self.dtype) and copy is not False:
            wider = "complex64" if self.dtype == "complex32" else "float32"
            view = self._source.view(self._names, self._index)
            moved = run("to", [view], {"dtype": wider, "floats_only": False}, {"device": "cpu"}).made
            assert moved is not None
            values = numpy.from_dlpack(Leaf(Source(moved, None), self._names[-1:]))
        else:
            values = numpy.from_dlpack(self) if copy is None else numpy.from_dlpack(self, copy=copy)
        return values if dtype is None else values.astype(dtype, copy=False)

    def to_numpy(self) -> Any:
        """As `numpy.asarray(leaf)`."""
        return self.__array__()

    def to_torch(self) -> Any:
        """A tensor on the CPU; a nested one for a jagged leaf."""
        warn(self._source.guesses)
        return tensor_of(self._source, self._node, self._names, self._index)

    def item(self) -> Any:
        """Its one value, as a Python number."""
        return self.to_numpy().item()

    def __repr__(self) -> str:
        return f"Leaf({self.key!r}, {self.dtype}{list(self.shape)}, mapped={self.mapped})"

    def _repr_html_(self) -> str:
        row = [self.key, list(self.shape), self.dtype, self.nbytes, self.mapped]
        return html_table("", ["key", "shape", "dtype", "bytes", "mapped"], [row], 1)


def tensor_of(source: Source, node: dict[str, Any], names: Names, index: str) -> Any:
    import torch

    values = torch.from_dlpack(source.snapshot.dlpack(names, index, None, False))
    if node["kind"] != "jagged":
        return values
    if not node["shapes"]:
        return torch.nested.nested_tensor([], dtype=values.dtype)
    # The public ways to make a nested tensor all copy.
    sizes = torch.tensor(node["shapes"], dtype=torch.int64)
    return torch._nested_view_from_buffer(values, sizes, *torch._nested_compute_contiguous_strides_offsets(sizes))

"""A leaf of an open dataset."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ._errors import BadIndexError, Error, HandoverError, warn
from ._keys import Key, Names, index_text, key_of
from ._leaves import DLPACK_CUDA
from ._operations import run, takes_options_of
from ._results import Statistics, made_from, made_from_columns
from ._source import Source
from ._tables import Results, html_table

if TYPE_CHECKING:
    from . import _keywords
    from ._keywords import Unpack

_CPU = (1, 0)  # DLPack's type of device, and its number


def numpy_lacks(dtype: str) -> bool:
    return dtype in ("bfloat16", "complex32") or dtype.startswith("float8")


def statistics_in(scan: dict[str, Any]) -> list[Statistics]:
    def fields_of(node: dict[str, Any]) -> dict[str, Any]:
        own = {"key": node["key"], **node["stats"]}
        if columns := node.get("channels"):
            count = len(columns["count"])
            own["channels"] = Results(
                made_from_columns(Statistics, columns | {"key": [key_of(node["key"])] * count}, count)
            )
        return own

    return made_from(Statistics, (fields_of(node) for node in scan["nodes"] if "stats" in node))


class Leaf:
    """A tensor of a dataset, or a part of one. Indexing it by NumPy's rules reads nothing.

    `numpy.asarray(leaf)`, `torch.from_dlpack(leaf)` and `leaf.to_torch()` give the values. A plain slice of a mapped
    leaf is not copied. Writing into the result never changes the file. A leaf on a GPU reaches torch there.
    """

    def __init__(self, source: Source, names: Names, index: str = "", key: Key | None = None) -> None:
        self._source, self._names, self._index = source, names, index
        self._kind, self._shape, self._dtype, self._nbytes, self._mapped = source.snapshot.entry(names, index)
        self.key: Key = key_of(names) if key is None else key

    @property
    def shape(self) -> tuple[int, ...]:
        """For a jagged leaf, only the number of its components."""
        return self._shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def dtype(self) -> str:
        """torch's name, without "torch."."""
        return self._dtype

    @property
    def nbytes(self) -> int:
        return self._nbytes

    @property
    def mapped(self) -> bool:
        """True where the values are read from a mapping of their file."""
        return self._mapped

    @property
    def is_jagged(self) -> bool:
        """True if its rows differ in shape. One row of it is a plain tensor."""
        return self._kind == "jagged"

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a leaf of no dimensions has no length")
        return self.shape[0]

    def __getitem__(self, index: Any) -> Leaf:
        source, names = self._source, self._names
        is_plain = self._mapped and self._kind == "tensor" and not self._index
        if is_plain and type(index) is int and self._shape and 0 <= index < self._shape[0]:
            row = Leaf.__new__(Leaf)  # asking the service for what is known here would take a quarter of a row's time
            row.__dict__ = self.__dict__ | {
                "_index": str(index),
                "_shape": self._shape[1:],
                "_nbytes": self._nbytes // self._shape[0],
            }
            return row
        if self._index:
            source, names = source.view(names, self._index), names[-1:]
        try:
            return Leaf(source, names, index_text(index), self.key)
        except Error as error:
            raise BadIndexError.of(error) from None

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
        gpu = self._source.snapshot.gpu_of(self._names, self._index)
        return _CPU if gpu is None else (DLPACK_CUDA, gpu)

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
        own = self.__dlpack_device__()
        wanted = own if dl_device is None else tuple(dl_device)
        if wanted not in (own, _CPU):
            raise HandoverError(f"the values can be handed over only on the CPU{f' or cuda:{own[1]}' * (own != _CPU)}")
        is_versioned = max_version is not None and max_version[0] >= 1
        if wanted != _CPU and stream is not None and (not isinstance(stream, int) or stream == 0 or stream < -1):
            raise ValueError(f"{stream!r} is no CUDA stream in DLPack: 1 is the default one, and -1 is none")
        if wanted != _CPU and self.mapped and not is_versioned and not copy:
            raise HandoverError(f"{self.key!r} is read-only, which DLPack says only from version 1; use to_torch()")
        warn(self._source.guesses)
        try:
            return self._source.snapshot.dlpack(self._names, self._index, copy, is_versioned, wanted != _CPU)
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
            values = numpy.from_dlpack(_OnCpu(self)) if copy is None else numpy.from_dlpack(_OnCpu(self), copy=copy)
        return values if dtype is None else values.astype(dtype, copy=False)

    def to_numpy(self) -> Any:
        """As `numpy.asarray(leaf)`."""
        return self.__array__()

    def to_torch(self) -> Any:
        """A tensor on the leaf's GPU, or else on the CPU; a nested one for a jagged leaf."""
        import torch

        warn(self._source.guesses)
        snapshot = self._source.snapshot
        values = torch._C._from_dlpack(snapshot.dlpack(self._names, self._index, None, False, True))
        if self._kind != "jagged":
            return values
        return nested_tensor_of(values, snapshot.nodes(self._names, self._index, True)[0]["shapes"])

    def item(self) -> Any:
        """Its one value, as a Python number."""
        return self.to_numpy().item()

    def __repr__(self) -> str:
        return f"Leaf({self.key!r}, {self.dtype}{list(self.shape)}, mapped={self.mapped})"

    def _repr_html_(self) -> str:
        row = [self.key, list(self.shape), self.dtype, self.nbytes, self.mapped]
        return html_table("", ["key", "shape", "dtype", "bytes", "mapped"], [row], 1)


class _OnCpu:
    """Asks for a leaf's values on the CPU, which NumPy can do itself only from version 2.1."""

    def __init__(self, leaf: Leaf) -> None:
        self._leaf = leaf

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CPU

    def __dlpack__(self, **options: Any) -> object:
        return self._leaf.__dlpack__(**options | {"dl_device": _CPU})


def nested_tensor_of(values: Any, shapes: list[list[int]]) -> Any:
    import torch

    if not shapes:
        return torch.nested.nested_tensor([], dtype=values.dtype, device=values.device)
    # The public ways to make a nested tensor all copy.
    sizes = torch.tensor(shapes, dtype=torch.int64, device="cpu")
    return torch._nested_view_from_buffer(values, sizes, *torch._nested_compute_contiguous_strides_offsets(sizes))

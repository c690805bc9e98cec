"""The forms of a sampler's batches, and where their values go."""

import math
from functools import partial, reduce
from typing import Any

from ._errors import Error
from ._keys import Names, key_of
from ._leaf import numpy_lacks

Field = tuple[Names, Any, tuple[int, ...]]


class ArrayBatch(dict[str, Any]):
    """Nested dicts of arrays, which also take a tuple as a key."""

    def __missing__(self, key: Any) -> Any:
        if not isinstance(key, tuple) or not key:
            raise KeyError(key)
        return self[key[0]] if len(key) == 1 else self[key[0]][key[1:]]


def _outline_of(fields: list[Field]) -> dict[str, Any]:
    """Nested names, down to each leaf's place among the fields."""
    outline: dict[str, Any] = {}
    for place, (names, _, _) in enumerate(fields):
        parent = outline
        for name in names[:-1]:
            parent = parent.setdefault(name, {})
        parent[names[-1]] = place
    return outline


class _Assembler:
    """Puts leaves into nested dicts. A TensorDict's own checks would take longer than the whole draw."""

    def __init__(self, fields: list[Field], batch_size: list[int] | None, device: Any = None) -> None:
        """With no batch size, they are plain dicts."""
        self._outline = _outline_of(fields)
        self._new_dict = None
        if batch_size is not None:
            import tensordict
            import torch

            self._new_dict = partial(tensordict.TensorDict._new_unsafe, None, torch.Size(batch_size), device)

    def __call__(self, leaves: list[Any], outline: dict[str, Any] | None = None) -> Any:
        batch: Any = ArrayBatch() if self._new_dict is None else self._new_dict()
        entries = batch if self._new_dict is None else batch._tensordict
        for name, part in (outline or self._outline).items():
            entries[name] = leaves[part] if type(part) is int else self(leaves, part)
        return batch


def _unfit(names: Names, dtype: object, shape: tuple[int, ...], where: str = "the CPU") -> Error:
    return Error(f"{key_of(names)!r} must be a writable, contiguous {dtype} of shape {list(shape)} on {where}")


class Arrays:
    """Makes batches of NumPy arrays, and finds where their values go."""

    def __init__(self, fields: list[Field]) -> None:
        import numpy

        self._numpy = numpy
        self._fields, self._assemble = fields, _Assembler(fields, None)
        for names, dtype, _ in fields:
            if numpy_lacks(dtype):
                raise Error(f"{key_of(names)!r} is {dtype}, which NumPy lacks; install tensordict, or leave it out")

    def make(self) -> tuple[Any, list[int]]:
        batch = self._assemble([self._numpy.empty(shape, dtype) for _, dtype, shape in self._fields])
        return batch, self.addresses_in(batch)

    def addresses_in(self, batch: Any) -> list[int]:
        addresses = []
        for names, dtype, shape in self._fields:
            array = batch
            for name in names:
                array = array[name]
            is_array = isinstance(array, self._numpy.ndarray)
            if not (is_array and array.dtype == dtype and array.shape == shape and array.flags.carray):
                raise _unfit(names, dtype, shape)
            addresses.append(array.ctypes.data)
        return addresses


class TensorDicts:
    """The same for TensorDicts."""

    def __init__(self, fields: list[Field], batch_size: list[int]) -> None:
        import torch
        from tensordict import TensorDict

        self._tensor_class, self._empty_like, self._data_ptr = torch.Tensor, torch.empty_like, torch.Tensor.data_ptr
        self._class, self._assemble = TensorDict, _Assembler(fields, batch_size)
        self._fields = [(names, getattr(torch, dtype), shape) for names, dtype, shape in fields]
        self._models = [torch.empty(shape, dtype=dtype, device="cpu") for _, dtype, shape in self._fields]

    def make(self) -> tuple[Any, list[int]]:
        leaves = [*map(self._empty_like, self._models)]
        return self._assemble(leaves), [*map(self._data_ptr, leaves)]

    def addresses_in(self, batch: Any) -> list[int]:
        addresses = []
        tensor_class, dict_class = self._tensor_class, self._class
        for names, dtype, shape in self._fields:
            leaf = batch
            for name in names:
                leaf = leaf._tensordict[name] if type(leaf) is dict_class else _stored_in(leaf, name)
            if not (
                isinstance(leaf, tensor_class)
                and leaf.dtype is dtype
                and leaf.shape == shape
                and leaf.is_cpu
                and leaf.is_contiguous()
            ):
                raise _unfit(names, dtype, shape)
            addresses.append(leaf.data_ptr())
        return addresses


class GpuBlocks:
    """Makes batches whose leaves lie in one block of a GPU's memory, so that one copy fills them all.

    torch allocates each block, and so gives it out again only once the user and the stream have done with it.
    """

    def __init__(self, fields: list[Field], batch_size: list[int] | None, offsets: list[int], gpu: int) -> None:
        import torch

        self._gpu, self._device = gpu, torch.device("cuda", gpu)
        self._new_block = partial(torch.empty, offsets[-1], dtype=torch.uint8, device=self._device)
        self._stream_of = torch._C._cuda_getCurrentRawStream
        self._assemble = _Assembler(fields, batch_size, self._device)
        self._fields = [(names, getattr(torch, dtype), shape) for names, dtype, shape in fields]
        self._dtypes = list({dtype for _, dtype, _ in self._fields})
        self._views = [
            (
                self._dtypes.index(dtype),
                shape,
                [math.prod(shape[axis + 1 :]) for axis in range(len(shape))],
                offset // dtype.itemsize,
            )
            for (_, dtype, shape), offset in zip(self._fields, offsets, strict=False)
        ]

    def make(self) -> tuple[list[Any], int, int]:
        """The leaves, the address of their block, and the stream on which it was allocated."""
        block = self._new_block()
        typed = [*map(block.view, self._dtypes)]
        # `data` has a version of its own, so that changing one leaf does not spoil the gradients through another.
        leaves = [typed[kind].as_strided(shape, strides, start).data for kind, shape, strides, start in self._views]
        return leaves, block.data_ptr(), self._stream_of(self._gpu)

    def batch_of(self, leaves: list[Any]) -> Any:
        return self._assemble(leaves)

    def leaves_in(self, batch: Any) -> list[Any]:
        leaves = []
        for names, dtype, shape in self._fields:
            leaf = reduce(_stored_in, names, batch)
            if getattr(leaf, "device", None) != self._device or leaf.dtype is not dtype or leaf.shape != shape:
                raise _unfit(names, dtype, shape, str(self._device))
            leaves.append(leaf)
        return leaves


def _stored_in(parent: Any, name: str) -> Any:
    if type(parent).__name__.startswith(("Lazy", "_Sub")):
        raise Error("a lazy TensorDict gives copies of its leaves, and so cannot be filled")
    return parent[name] if isinstance(parent, dict) else parent.get(name)

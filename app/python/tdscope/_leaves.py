"""Tensors and arrays in this process: where their bytes are, and how to copy them."""

import math
import re
import sys
from dataclasses import dataclass
from typing import Any

_READABLE_DTYPES = re.compile(
    r"bool|u?int(8|16|32|64)|b?float16|float(32|64)|complex(32|64|128)|float8_(e4m3fn(uz)?|e5m2(fnuz)?|e8m0fnu)"
)
DLPACK_CUDA = 2


@dataclass(frozen=True)
class Place:
    address: int
    item_bytes: int
    shape: list[int]
    byte_strides: list[int]
    device: str = "cpu"


class HeldLeaf:
    place: Place
    dtype: str
    differs_from_its_bytes = False

    @property
    def is_readable(self) -> bool:
        return _READABLE_DTYPES.fullmatch(self.dtype) is not None

    def copy_into(self, memory: Any, offset: int, rows: int | None) -> None:
        """In C order, and only the first `rows` if that is given."""
        raise NotImplementedError

    def owner(self) -> Any:
        """What keeps its memory alive."""
        raise NotImplementedError


def _nowhere(shape: Any, device: str) -> Place:
    return Place(0, 1, list(shape), [0] * len(shape), device)


class TorchLeaf(HeldLeaf):
    def __init__(self, tensor: Any) -> None:
        torch = sys.modules["torch"]
        self._tensor = tensor
        self.dtype = "float32" if tensor.is_quantized else str(tensor.dtype).removeprefix("torch.")
        self.differs_from_its_bytes = tensor.is_quantized or tensor.is_conj() or tensor.is_neg()
        self.place = _nowhere(tensor.shape, str(tensor.device))
        if tensor.layout is torch.strided:
            try:
                address = tensor.data_ptr()
            except RuntimeError:
                return  # a wrapper, with no memory of its own
            size = tensor.element_size()
            strides = [size * stride for stride in tensor.stride()]
            self.place = Place(address, size, list(tensor.shape), strides, str(tensor.device))

    def copy_into(self, memory: Any, offset: int, rows: int | None) -> None:
        torch = sys.modules["torch"]
        values = self._tensor.detach()
        values = values.dequantize() if values.is_quantized else values.to_dense()
        values = values if rows is None else values[:rows]
        if values.numel() > 0:
            torch.frombuffer(memory, dtype=values.dtype, count=values.numel(), offset=offset).view(values.shape).copy_(
                values
            )

    def owner(self) -> Any:
        return self._tensor.detach()  # a parameter may be given other memory


def _place_on_gpu(array: Any, item_bytes: int) -> Place | None:
    kind, ordinal = array.__dlpack_device__()
    try:
        interface = array.__cuda_array_interface__ if kind == DLPACK_CUDA else None
    except (AttributeError, TypeError, RuntimeError):
        return None  # it has none for this dtype
    if interface is None or interface.get("mask") is not None:
        return None
    shape = list(array.shape)
    strides = interface.get("strides") or [item_bytes * math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    return Place(interface["data"][0], item_bytes, shape, list(strides), f"cuda:{ordinal}")


class ArrayLeaf(HeldLeaf):
    """NumPy's, or another library's that NumPy can copy, as JAX's and CuPy's."""

    def __init__(self, array: Any) -> None:
        import numpy

        is_on_cpu = not hasattr(array, "__dlpack_device__") or array.__dlpack_device__()[0] == 1
        self._array = numpy.asarray(array) if is_on_cpu else array
        self._dtype = numpy.dtype(self._array.dtype)
        self.dtype = self._dtype.name
        self.differs_from_its_bytes = not self._dtype.isnative
        if is_on_cpu:
            own = self._array
            self.place = Place(own.ctypes.data, own.itemsize, list(own.shape), list(own.strides))
        else:
            self.place = _place_on_gpu(array, self._dtype.itemsize) or _nowhere(
                array.shape, str(getattr(array, "device", "another device"))
            )

    def owner(self) -> Any:
        return self._array

    def copy_into(self, memory: Any, offset: int, rows: int | None) -> None:
        import numpy

        values = self._array if rows is None else self._array[:rows]
        values = values.get() if hasattr(values, "get") else values
        numpy.ndarray(values.shape, self._dtype.newbyteorder("="), memory, offset)[...] = values


def is_torch_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def is_array(value: object) -> bool:
    return all(hasattr(type(value), name) for name in ("__array__", "dtype", "shape"))

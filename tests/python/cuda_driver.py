"""A GPU through its driver alone, so that the same tests run on the stand-in and on a real one."""

import ctypes
import os
from functools import cache

import numpy

WORD = ctypes.c_uint64


@cache
def _driver():
    library, context = ctypes.CDLL(os.environ["TDSCOPE_CUDA_DRIVER"]), ctypes.c_void_p()
    assert library.cuInit(0) == library.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
    assert library.cuCtxPushCurrent_v2(context) == 0
    return library


def call(name, *words):
    assert getattr(_driver(), name)(*map(WORD, words)) == 0, name


def made_by(name, *words):
    result = WORD()
    call(name, ctypes.addressof(result), *words)
    return result.value


def read(address, count, dtype):
    values = numpy.empty(count, dtype)
    call("cuMemcpyDtoH_v2", values.ctypes.data, address, values.nbytes)
    return values.tolist()


def pinned_copy(values):
    memory = (ctypes.c_char * values.nbytes).from_address(made_by("cuMemHostAlloc", values.nbytes, 0))
    copy = numpy.frombuffer(memory, values.dtype)
    copy[:] = values.reshape(-1)
    return copy


def start_writing(address, values):
    """On a stream of its own, for which nobody waits."""
    call("cuMemcpyHtoDAsync_v2", address, pinned_copy(values).ctypes.data, values.nbytes, made_by("cuStreamCreate", 1))


class GpuArray:
    """As CuPy's, except that nothing can copy it."""

    shape = dtype = None

    def __init__(self, values):
        self.shape, self.dtype = values.shape, values.dtype
        self.address = made_by("cuMemAlloc_v2", values.nbytes)
        self.__cuda_array_interface__ = {"shape": self.shape, "typestr": self.dtype.str, "data": (self.address, False)}
        start_writing(self.address, values)

    def __del__(self):
        call("cuMemFree_v2", self.address)

    def __dlpack_device__(self):
        return 2, 0

    def __array__(self, *_arguments, **_options):
        raise AssertionError("it was copied")


class VersionedTensor(ctypes.Structure):
    """The start of DLPack's DLManagedTensorVersioned."""

    _fields_ = [
        *((name, WORD) for name in ("version", "owner", "deleter", "flags", "address")),
        *((name, ctypes.c_int32) for name in ("device_type", "device")),
    ]

    @classmethod
    def of(cls, capsule):
        pointer_in = ctypes.PYFUNCTYPE(WORD, ctypes.py_object, ctypes.c_char_p)(
            ("PyCapsule_GetPointer", ctypes.pythonapi)
        )
        return cls.from_address(pointer_in(capsule, b"dltensor_versioned"))

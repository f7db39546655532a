"""Calls aclnn's operators on NumPy arrays, through both phases, as a C program would."""

import ctypes
import functools
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from ctypes import byref, c_int, c_int64, c_uint64, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from support import acl
from support.aclnn_table import Parameter, operators

Array = NDArray[Any]

FORMAT_ND = 2
TYPE_NUMBERS = {np.dtype(dtype): number for number, dtype in acl.DTYPES.items()} | {
    np.dtype("complex64"): 16,
    np.dtype("complex128"): 17,
}
BFLOAT16 = np.dtype(ml_dtypes.bfloat16)

_HOST_TO_DEVICE, _DEVICE_TO_HOST = 1, 2
_ARRAYS = {"IntArray": np.int64, "FloatArray": np.float32, "BoolArray": np.bool_}
_OBJECTS = ("Tensor", "TensorList", "Scalar", "ScalarList", *_ARRAYS)


@dataclass(frozen=True)
class Described:
    """An array's memory under another description: a packed type, or one of the card's formats."""

    array: Array
    shape: Sequence[int] | None = None
    strides: Sequence[int] | None = None
    offset: int = 0
    type_number: int | None = None
    format: int = FORMAT_ND
    storage: Sequence[int] | None = None


def _int64s(numbers: Sequence[int]) -> Any:
    return (c_int64 * len(numbers))(*numbers)


def _owner(array: Array) -> Array:
    """The array that holds the memory that `array` is a view of."""
    owner, base = array, array.base
    while base is not None:
        owner = base if isinstance(base, np.ndarray) else owner
        base = getattr(base, "base", None)
    return owner


class Library:
    """libopapi.so, with the libraries that it needs."""

    def __init__(self, toolkit: Path) -> None:
        self.acl = acl.open_library(toolkit / "lib64" / "libascendcl.so")
        self.base = ctypes.CDLL(str(toolkit / "lib64" / "libnnopbase.so"))
        self.opapi = ctypes.CDLL(str(toolkit / "lib64" / "libopapi.so"))
        for kind in _OBJECTS:
            getattr(self.base, f"aclCreate{kind}").restype = c_void_p

    def check(self, call: str, status: int) -> None:
        if status != 0:
            raise acl.AclError(call, status, (self.acl.aclGetRecentErrMsg() or b"").decode())

    def call(self, name: str, *arguments: Any) -> list[tuple[int, ...]]:
        """Runs aclnn`name` on all its table's arguments, and gives the shapes of the outputs.

        A tensor is any NumPy view. All of the array that it is a view of goes to the device and
        comes back, so outputs are written in place, and views of one array share their memory.
        A scalar is a NumPy or a Python number, and None is a null pointer.
        """
        parameters, symbol = operators()[name].parameters, operators()[name].symbol
        with ExitStack() as cleanup:
            session = Session(self, cleanup)
            given = [session.convert(*pair) for pair in zip(parameters, arguments, strict=True)]
            size, executor = c_uint64(), c_void_p()
            phase_one = getattr(self.opapi, f"{symbol}GetWorkspaceSize")
            self.check(name, phase_one(*given, byref(size), byref(executor)))
            self.check(name, getattr(self.opapi, symbol)(None, size, executor, None))
            self.check(name, self.acl.aclrtSynchronizeStream(None))
            session.download()
            return [
                self.shape_of(handle)
                for parameter, handle in zip(parameters, given, strict=True)
                if parameter.is_written and parameter.kind == "Tensor" and handle
            ]

    def shape_of(self, tensor: c_void_p) -> tuple[int, ...]:
        sizes, count = ctypes.POINTER(c_int64)(), c_uint64()
        self.check("aclGetViewShape", self.base.aclGetViewShape(tensor, byref(sizes), byref(count)))
        shape = tuple(sizes[: count.value])
        self.base["_ZdaPv"](sizes)  # The caller owns the array: this is `delete[]`.
        return shape


@functools.cache
def open_library(toolkit: Path) -> Library:
    return Library(toolkit)


class Session:
    """The device memory and the objects of one call."""

    def __init__(self, library: Library, cleanup: ExitStack) -> None:
        self._library = library
        self._cleanup = cleanup
        self._uploaded: dict[int, tuple[Array, c_void_p]] = {}

    def convert(self, parameter: Parameter, value: Any) -> Any:
        kind = parameter.kind
        if value is None:
            return None
        if kind in _OBJECTS:
            handle = self._object(kind, value)
            self._cleanup.callback(getattr(self._library.base, f"aclDestroy{kind}"), handle)
            return handle
        if kind == "String":
            return value.encode()
        if kind == "aclDataType":
            return c_int(value if isinstance(value, int) else TYPE_NUMBERS[np.dtype(value)])
        return getattr(ctypes, "c_" + kind.removesuffix("_t"))(value)

    def download(self) -> None:
        for owner, address in self._uploaded.values():
            if owner.flags.writeable:
                size = owner.nbytes
                self._library.acl.aclrtMemcpy(
                    owner.ctypes.data, size, address, size, _DEVICE_TO_HOST
                )

    def _object(self, kind: str, value: Any) -> c_void_p:
        create: Callable[..., int | None] = getattr(self._library.base, f"aclCreate{kind}")
        if kind == "Tensor":
            handle = create(*self._describe(value))
        elif kind == "Scalar":
            number = np.asarray(value)
            handle = create(c_void_p(number.ctypes.data), TYPE_NUMBERS[number.dtype])
        elif kind in _ARRAYS:
            items: Array = np.array(value, _ARRAYS[kind])
            handle = create(c_void_p(items.ctypes.data), c_uint64(items.size))
        else:
            handles = [self._object(kind.removesuffix("List"), item) for item in value]
            handle = create((c_void_p * len(handles))(*handles), c_uint64(len(handles)))
        self._library.check(f"aclCreate{kind}", 0 if handle else -1)
        return c_void_p(handle)

    def _describe(self, value: Array | Described) -> list[Any]:
        told = value if isinstance(value, Described) else Described(value)
        array, owner = told.array, _owner(told.array)
        shape, strides = told.shape, told.strides
        if shape is None:
            shape, strides = array.shape, [stride // array.itemsize for stride in array.strides]
        start = (array.ctypes.data - owner.ctypes.data) // array.itemsize if array.size else 0
        storage = told.storage or [owner.nbytes // array.itemsize]
        return [
            _int64s(shape),
            c_uint64(len(shape)),
            TYPE_NUMBERS[array.dtype] if told.type_number is None else told.type_number,
            None if strides is None else _int64s(strides),
            c_int64(start + told.offset),
            told.format,
            _int64s(storage),
            c_uint64(len(storage)),
            self._upload(owner),
        ]

    def _upload(self, owner: Array) -> c_void_p:
        size = owner.nbytes
        if size == 0:
            return c_void_p()
        if id(owner) not in self._uploaded:
            runtime, address = self._library.acl, c_void_p()
            runtime.aclrtMalloc(byref(address), size, 0)
            self._cleanup.callback(runtime.aclrtFree, address)
            runtime.aclrtMemcpy(address, size, owner.ctypes.data, size, _HOST_TO_DEVICE)
            self._uploaded[id(owner)] = owner, address
        return self._uploaded[id(owner)][1]

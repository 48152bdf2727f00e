"""Borrows users' arrays, so that their memory either stays or is known to be gone."""

from __future__ import annotations

import weakref
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._arguments import Array, as_array, check_shape, new_array

if TYPE_CHECKING:
    from numpy.typing import DTypeLike


def _has_packed_rows(array: Array, axis: int) -> bool:
    """Whether the library can use the array where it is: rows along `axis` may lie apart."""
    if array.flags.c_contiguous:
        return array.flags.aligned
    row = array[(0,) * (axis + 1)]
    return array.flags.aligned and row.flags.c_contiguous and array.strides[axis] >= row.nbytes


def _bases(array: Array) -> list[Any]:
    """The array, what it is a view of, and so on to the owner of the memory."""
    chain: list[Any] = [array]
    while (base := getattr(chain[-1], "base", getattr(chain[-1], "obj", None))) is not None:
        chain.append(base)
    return chain


def _byte_bounds(array: Array) -> tuple[int, int]:
    """The address of the array's first byte, and that after its last."""
    start = array.__array_interface__["data"][0]
    reaches = [(size - 1) * step for size, step in zip(array.shape, array.strides, strict=True)]
    behind = sum(reach for reach in reaches if reach < 0)
    return start + behind, start + sum(reaches) - behind + array.itemsize


def _lies_within(view: Array, owner: Array) -> bool:
    (first, end), (owner_first, owner_end) = _byte_bounds(view), _byte_bounds(owner)
    return owner_first <= first and end <= owner_end


def can_change(array: Array) -> bool:
    """A read-only array may have views that are not. Only the package's own cannot change."""
    owner = _bases(array)[-1]
    return type(owner) is not _core.Memory or not memoryview(owner).readonly


class Loan:
    """Holds users' arrays in place for as long as it lives, and copies those of the wrong form."""

    def __init__(self) -> None:
        self._pins: list[object] = []
        self.places: tuple[object, ...] = ()
        """Where the memory is that its owner could still free. `check` raises if it has."""

    def rows(self, array: Array, dtype: DTypeLike, axis: int = 0) -> Array:
        """The array itself if the library can read it, or else a packed copy."""
        if array.dtype != dtype or not _has_packed_rows(array, axis):
            return self.copy(array, dtype)
        self.pin(array)
        return array

    def copy(self, array: Array, dtype: DTypeLike) -> Array:
        """A packed copy, in memory that nothing can free before the loan ends."""
        copy = new_array(array.shape, np.dtype(dtype))
        copy[...] = array
        self._pins.append(copy.base)
        return copy

    def pin(self, array: Array) -> None:
        """Keeps the array's memory from being freed, as far as its owner allows."""
        chain = _bases(array)
        self._pins += chain  # since __setstate__ makes a view let go of its base
        owner = chain[-1]
        if isinstance(owner, np.ndarray):
            if array is not owner and array.size and not _lies_within(array, owner):
                raise ValueError("an array is a view of memory that its base has since given up")
            # NumPy refuses to resize an array with a weak reference, even with refcheck=False.
            self._pins.append(weakref.ref(owner))
        elif not hasattr(owner, "data_ptr"):
            try:
                # A bytearray cannot be resized while it is viewed, nor an mmap closed.
                self._pins.append(memoryview(owner))
            except TypeError:
                return  # an object such as a capsule, which does not say where its memory is
        if type(owner) is not _core.Memory:
            self.places += (_core.note_place(owner),)

    def check(self) -> None:
        _core.check_places(self.places)


class Destinations(Loan):
    """The caller's arrays for results. Those that the library cannot fill get a copy at the end.

    With `indirect` they all do. That is for a call during which the caller's own code runs.
    """

    def __init__(self, stacked: bool, indirect: bool = False) -> None:
        super().__init__()
        self._indirect = indirect
        self._row_axis = int(stacked)
        self._copies: list[tuple[Array, Array]] = []

    def take(
        self, given: Any, name: str, shape: tuple[int, ...], dtype: Any
    ) -> tuple[Array, Array]:
        """Returns the caller's array, and what the library is to write into."""
        array = as_array(given, name)
        if isinstance(given, list | tuple) or not array.flags.writeable:
            raise ValueError(f"{name} must be an array that can be written to")
        if array.dtype != dtype:
            raise TypeError(f"{name} must hold {dtype}, not {array.dtype}")
        check_shape(array, name, shape)
        self.pin(array)
        written = array
        if self._indirect or not _has_packed_rows(array, self._row_axis):
            written = new_array(shape, array.dtype)
            self._copies.append((array, written))
        return given if isinstance(given, np.ndarray) else array, written

    def finish(self) -> None:
        self.check()
        for array, written in self._copies:
            array[...] = written

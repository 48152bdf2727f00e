"""Converts users' values to what the extension takes, and says what is wrong with them."""

from __future__ import annotations

import math
import operator
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from . import _core

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Array: TypeAlias = "np.ndarray[Any, np.dtype[Any]]"
Color: TypeAlias = "str | ArrayLike"
Path: TypeAlias = "str | bytes | os.PathLike[str] | os.PathLike[bytes]"


class Choices(dict[str, int]):
    """The words for one of the library's enumerations, in its order."""

    def __init__(self, what: str, *words: str) -> None:
        super().__init__((word, number) for number, word in enumerate(words))
        self.what = what

    def __missing__(self, word: str) -> int:
        raise ValueError(f"{self.what} is one of {', '.join(self)}, not {word!r}")


CULLS = Choices("cull", "none", "back", "front", "material")
WINDINGS = Choices("front_face", "ccw", "cw")
RATES = Choices("per", "vertex", "corner", "triangle")
UP_AXES = Choices("up_axis", "+Y", "+Z", "+X", "-Y", "-Z", "-X")


def as_array(values: ArrayLike, name: str) -> Array:
    """A plain array of real numbers over the same memory, where there is any to share."""
    source: Any = values
    if hasattr(source, "detach"):  # a tensor, perhaps with a gradient or a type that NumPy lacks
        source = source.detach()
        source = source.float() if str(source.dtype).endswith("bfloat16") else source
    try:
        array = np.asarray(source)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    if array.dtype.kind not in "biuf":
        raise TypeError(
            f"{name} must hold real numbers, not {type(values).__name__} of {array.dtype}"
        )
    return array.view()  # whose shape nobody else can change


def check_shape(array: Array, name: str, *shapes: tuple[int | str, ...]) -> None:
    """Refuses an array that has none of these shapes. A letter stands for any length."""
    for shape in shapes:
        if len(shape) == array.ndim and all(
            isinstance(wanted, str) or wanted == found
            for wanted, found in zip(shape, array.shape, strict=True)
        ):
            return
    wanted = " or ".join(str(shape).replace("'", "") for shape in shapes)
    raise ValueError(f"{name} must have the shape {wanted}, not {array.shape}")


def doubles(values: ArrayLike, name: str, *shapes: tuple[int | str, ...]) -> Array:
    """A packed copy in double precision."""
    array = as_array(values, name)
    check_shape(array, name, *shapes)
    return array.astype(np.float64, order="C")


def vector(values: ArrayLike, name: str) -> tuple[float, ...]:
    return tuple(doubles(values, name, (3,)).tolist())


def affine(values: ArrayLike, name: str) -> Array:
    """The top three rows of a matrix that acts on column vectors."""
    matrix = doubles(values, name, (4, 4), (3, 4))
    if len(matrix) == 4:
        x, y, z, w = last_row = matrix[3].tolist()
        if not abs(x) + abs(y) + abs(z) + abs(w - 1) < 1e-4:
            raise ValueError(
                f"the last row of {name} must be 0, 0, 0, 1, not {last_row}; is it transposed?"
            )
    return matrix[:3]


def square(rows: Sequence[float] | Array) -> Array:
    """The 4x4 matrix that has these twelve numbers at its top."""
    return np.append(rows, (0.0, 0.0, 0.0, 1.0)).reshape(4, 4)


def count(value: int | None, name: str) -> int:
    """A number of things, or the 0 that asks the library for its default."""
    number = 0 if value is None else operator.index(value)
    if number < 0:
        raise ValueError(f"{name} cannot be negative")
    return number


def positive(value: float | None, name: str) -> float:
    """A number above 0, or the 0 that asks the library for its default."""
    if value is not None and not value > 0:
        raise ValueError(f"{name} must be above 0, not {value}")
    return value or 0.0


def crease_angle(degrees: float | None) -> float:
    """The library takes 0 for its default, so a true 0 becomes a very small angle."""
    return 0.0 if degrees is None else degrees or np.finfo(float).tiny.item()


def rgba(values: Array, name: str) -> Array:
    """Four bytes for each colour, from whole numbers up to 255 or fractions up to 1."""
    if values.shape[-1:] not in ((3,), (4,)):
        raise ValueError(f"{name} must have 3 or 4 channels, not the shape {values.shape}")
    if values.dtype != np.uint8:
        scale = 1 if values.dtype.kind in "iu" else 255
        levels = np.rint(values.astype(np.float32) * scale)
        if levels.size and not (levels.min() >= 0 and levels.max() <= 255):
            raise ValueError(f"{name} must be integers from 0 to 255, or floats from 0 to 1")
        values = levels.astype(np.uint8)
    if values.shape[-1] == 4:
        return values
    return np.concatenate((values, np.full((*values.shape[:-1], 1), 255, np.uint8)), axis=-1)


def color_bytes(color: Color, name: str) -> bytes:
    if isinstance(color, str):
        return _core.parse_color(color)
    channels = as_array(color, name)
    check_shape(channels, name, (3,), (4,))
    return rgba(channels, name).tobytes()


def attribute(
    values: Array, name: str, counts: tuple[int, int], per: str | None = None
) -> tuple[Array, int]:
    """Rows of a mesh's attribute, and their rate, which goes by the shape unless it is given."""
    vertices, triangles = counts
    shapes: dict[str, tuple[int, ...]] = {
        "vertex": (vertices,),
        "corner": (triangles, 3),
        "triangle": (triangles,),
    }
    allowed = list(shapes) if per is None else [list(shapes)[RATES[per]]]
    channels: tuple[int | str] = ("C",)
    check_shape(values, name, *(shapes[rate] + channels for rate in allowed))
    rate = next(rate for rate in allowed if shapes[rate] == values.shape[:-1])
    rows = values.reshape(3 * triangles, values.shape[-1]) if rate == "corner" else values
    return rows, RATES[rate]


def new_array(shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    """As np.empty, but in memory that earlier images have warmed."""
    return np.ndarray(shape, dtype, _core.Memory(math.prod(shape) * dtype.itemsize))

"""Shading in Python."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from ._arguments import Array, as_array, check_shape

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class Fragments(NamedTuple):
    """N pixels, each with a triangle that is seen in it. Their order and grouping vary."""

    x: Array
    y: Array
    instances: Array
    ids: Array
    barycentrics: Array
    """(N, 3)"""
    positions: Array
    """(N, 3), in world space"""
    normals: Array
    """(N, 3): unit, in world space, on the camera's side"""
    uvs: Array
    """(N, 2)"""
    colors: Array
    """(N, 4): the unlit colour, as linear RGBA"""


Shader: TypeAlias = "Callable[[Fragments], ArrayLike]"


def adapt(shader: Shader) -> Callable[[bytearray], Array]:
    """Turns the extension's rows of values into Fragments, and the shader's colours into rows."""
    if not callable(shader):
        raise TypeError(f"shader must be a function, not {type(shader).__name__}")

    def shade(memory: bytearray) -> Array:
        rows = np.frombuffer(memory, np.float32).reshape(19, -1)
        x, y, instances, ids = rows[:4].view(np.int32)
        vectors = rows[4:7].T, rows[7:10].T, rows[10:13].T, rows[13:15].T, rows[15:].T
        colors = as_array(shader(Fragments(x, y, instances, ids, *vectors)), "a shader's result")
        check_shape(colors, "a shader's result", (len(x), 3), (len(x), 4))
        rows[15 : 15 + colors.shape[1]] = colors.T
        return rows[15:]

    return shade

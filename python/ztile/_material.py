"""Textures and materials."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np

from . import _core
from ._arguments import Choices, as_array, check_shape, doubles, rgba

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Wrap = Literal["repeat", "clamp", "mirror"]
Filter = Literal["linear", "nearest_magnified", "nearest"]

_WRAPS = Choices("wrap", *get_args(Wrap))
_FILTERS = Choices("filter", *get_args(Filter))
_ALPHA_MODES = Choices("alpha_mode", "opaque", "cutout", "blend")


def _sampling(wrap: Wrap | tuple[Wrap, Wrap], filter: Filter) -> tuple[int, int, int]:
    u, v = (wrap, wrap) if isinstance(wrap, str) else wrap
    return _WRAPS[u], _WRAPS[v], _FILTERS[filter]


class Texture:
    """A copy of an sRGB image, with its mipmaps. The uv (0, 0) is the start of its first row.

    `pixels` has the shape (H, W), (H, W, 3) or (H, W, 4), and holds integers up to 255 or floats up
    to 1. `wrap` is one mode, or a pair for u and v.
    """

    def __init__(
        self,
        pixels: ArrayLike,
        wrap: Wrap | tuple[Wrap, Wrap] = "repeat",
        filter: Filter = "linear",
    ) -> None:
        image = as_array(pixels, "a texture")
        check_shape(image, "a texture", ("H", "W"), ("H", "W", 3), ("H", "W", 4))
        image = np.stack([image] * 3, axis=-1) if image.ndim == 2 else image
        image = rgba(image, "a texture's pixels").copy()
        height, width = image.shape[:2]
        self._handle = _core.make_texture(image, width, height, *_sampling(wrap, filter))
        self._recipe: tuple[Any, ...] = (Texture, (image, wrap, filter))

    @staticmethod
    def _of(handle: object, recipe: tuple[Any, ...]) -> Texture:
        texture = Texture.__new__(Texture)
        texture._handle, texture._recipe = handle, recipe
        return texture

    def with_sampling(
        self, wrap: Wrap | tuple[Wrap, Wrap] = "repeat", filter: Filter = "linear"
    ) -> Texture:
        """A texture that is sampled in another way. The two share their texels."""
        handle = _core.share_texture(self._handle, *_sampling(wrap, filter))
        return Texture._of(handle, (Texture.with_sampling, (self, wrap, filter)))

    @staticmethod
    def bytes_for(size: tuple[int, int]) -> int:
        """The memory for a (width, height) with its mipmaps, or 0 if that size is impossible."""
        return _core.texture_bytes(*size)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._recipe


def _term(value: ArrayLike | Texture, name: str) -> tuple[Any, ...]:
    if isinstance(value, Texture):
        return (1.0, 1.0, 1.0, value._handle)
    return (*np.broadcast_to(doubles(value, name, (), (3,)), 3).tolist(), None)


class Material:
    """The look of a surface, in the manner of glTF. Its colours are linear, from 0 to 1.

    `base_color` is RGB or RGBA, and multiplies the texture and the mesh's own colours. A "cutout"
    is absent from every image where alpha is below the cutoff. A "blend" is solid in depth and ids.
    `emission`, `specular`, `sheen` and `transmission` are each a number, RGB or a Texture.
    """

    def __init__(
        self,
        base_color: ArrayLike = (1.0, 1.0, 1.0, 1.0),
        texture: Texture | ArrayLike | None = None,
        *,
        alpha_mode: Literal["opaque", "cutout", "blend"] = "opaque",
        alpha_cutoff: float = 0.5,
        emission: ArrayLike | Texture = 0.0,
        specular: ArrayLike | Texture = 0.0,
        sheen: ArrayLike | Texture = 0.0,
        transmission: ArrayLike | Texture = 0.0,
        unlit: bool = False,
    ) -> None:
        color = [*doubles(base_color, "base_color", (3,), (4,)).tolist(), 1.0][:4]
        if not all(0 <= channel <= 1 for channel in color):
            raise ValueError(f"base_color must lie between 0 and 1, not {base_color!r}")
        # The library takes four zeros for its default, which is white.
        self._color = color if any(color) else [0.0, 0.0, 0.0, 1e-30]
        self._texture = Texture(texture) if not isinstance(texture, Texture | None) else texture
        self._alpha = (_ALPHA_MODES[alpha_mode], float(alpha_cutoff) or 1e-30)
        self._terms = {
            "emission": emission,
            "specular": specular,
            "sheen": sheen,
            "transmission": transmission,
        }
        self._unlit = unlit
        self._describe()  # checks the terms

    def _describe(self) -> tuple[Any, ...]:
        texture = self._texture._handle if self._texture else None
        terms = (_term(value, name) for name, value in self._terms.items())
        return (self._color, texture, *self._alpha, *terms, self._unlit)

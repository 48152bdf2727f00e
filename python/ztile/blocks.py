"""Prepared shapes and textures as plain bytes, for programs that keep caches of their own.

`write_cache` does all of this for model files. A block that is damaged may give a wrong image, but
never a crash.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._arguments import Array, new_array
from ._material import Texture
from ._mesh import Mesh
from ._scene import Scene

LAYOUT: int = _core.BLOCK_LAYOUT
"""Blocks suit only a release that has the same number."""


class Block(NamedTuple):
    """Bytes, with the LAYOUT of the release that made them."""

    data: bytes
    layout: int

    def _copy(self) -> Array:
        """The library checks a block only once, so it gets an aligned copy that nobody can edit."""
        if self.layout != LAYOUT:
            raise ValueError(f"the block has the layout {self.layout}, and this release {LAYOUT}")
        source = np.frombuffer(self.data, np.uint8)
        if not source.size:
            raise ValueError("the block is empty")
        copy = new_array(source.shape, source.dtype)
        copy[...] = source
        return copy

    def __repr__(self) -> str:
        return f"<ztile.blocks.Block: {len(self.data)} bytes, layout {self.layout}>"


class TextureParts(NamedTuple):
    """All that a texture is made of."""

    texels: Block
    """With their mipmaps."""
    description: tuple[int, ...]
    """The width and the height, and then the library's numbers for how it is sampled."""


def mesh_shape(mesh: Mesh) -> Block:
    """The prepared shape of a mesh, which is prepared first if need be."""
    Scene(mesh).prepare()
    return Block(mesh._copy_shape(), LAYOUT)


def assemble_mesh(shape: Block, *arguments: Any, **options: Any) -> Mesh:
    """`Mesh(*arguments, **options)`, prepared with the `mesh_shape` of the same triangles.

    Only their number is checked. Frames show the shape, whatever the vertices are.
    """
    mesh = Mesh.__new__(Mesh)
    mesh._given_shape = shape._copy()
    Mesh.__init__(mesh, *arguments, **options)
    del mesh._given_shape
    return mesh


def take_texture_apart(texture: Texture) -> TextureParts:
    """A copy of the texture's texels, with what `assemble_texture` needs besides."""
    texels, description = _core.take_texture_apart(texture._handle)
    return TextureParts(Block(texels, LAYOUT), description)


def assemble_texture(parts: TextureParts) -> Texture:
    """The same texture again, without the work of making its mipmaps."""
    handle = _core.assemble_texture(parts.texels._copy(), parts.description)
    return Texture._of(handle, (assemble_texture, (parts,)))

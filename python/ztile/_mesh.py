"""Meshes."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from . import _core, _trimesh
from ._arguments import (
    RATES,
    Array,
    Path,
    as_array,
    attribute,
    check_shape,
    crease_angle,
    rgba,
)
from ._calls import interruptibly
from ._loans import Loan, can_change
from ._material import Material, Texture

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class MeshLike(Protocol):
    """An object such as a trimesh.Trimesh."""

    @property
    def vertices(self) -> Any: ...
    @property
    def faces(self) -> Any: ...


def _indices(values: ArrayLike, name: str, shape: tuple[int | str, ...], limit: int) -> Array:
    array = as_array(values, name)
    check_shape(array, name, shape)
    if array.size and array.dtype.kind not in "iu":
        raise TypeError(f"{name} must hold integers, not {array.dtype}")
    # The library would see these only after they had wrapped round.
    for index in (int(array.min()), int(array.max())) if array.size else ():
        if not 0 <= index < limit:
            raise ValueError(f"{name}: the index {index} is out of range, as there are {limit}")
    return array


def _from_keywords(keywords: dict[str, Any]) -> Mesh:
    return Mesh(**keywords)


class Mesh(_core.Mesh):
    """Triangles, which any number of instances in any number of scenes may share.

    Args:
        vertices: (V, 3) positions, or a trimesh.Trimesh with its colours or texture.
        faces: (F, 3) indices. Without them each three vertices make a triangle.
        normals: (V, 3), or (F, 3, 3) for each corner. By default they are computed when needed.
        colors: sRGB, with or without alpha: (V, C), or (F, 3, C) for each corner.
        face_colors: the same for each triangle, (F, C).
        uvs: (V, 2), or (F, 3, 2) for each corner.
        term_uvs: the same for the textures of a Material's other terms; by default `uvs`.
        texture: an image or a Texture, as short for a Material that has nothing else.
        material: a Material, or several with `face_materials`.
        face_materials: (F,), the number of each triangle's material.
        one_sided: leaves out the triangles' backs, unless `cull` says otherwise.
        constant: promises that borrowed vertices and faces will not be edited.

    Arrays of float32, and faces of int32, uint32 or uint16, are borrowed and not copied if each
    row's numbers lie side by side. They may be edited between calls, and the next call shows the
    edit. To that end a call reads the vertices and faces once through before it uses a prepared
    shape or computed normals, unless the mesh is `constant`.
    """

    _given_shape: Array | None = None  # is set by blocks.assemble_mesh

    def __init__(
        self,
        vertices: ArrayLike | MeshLike,
        faces: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        face_colors: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        term_uvs: ArrayLike | None = None,
        texture: Texture | ArrayLike | None = None,
        material: Material | Sequence[Material] | None = None,
        face_materials: ArrayLike | None = None,
        one_sided: bool = False,
        constant: bool = False,
    ) -> None:
        source: Any = vertices
        if texture is not None and material is not None:
            raise ValueError("give a texture or a material, not both")
        if colors is not None and face_colors is not None:
            raise ValueError("give colors or face_colors, not both")
        material = material if texture is None else Material(texture=texture)
        look: dict[str, Any] = {
            "colors": colors,
            "face_colors": face_colors,
            "uvs": uvs,
            "term_uvs": term_uvs,
            "material": material,
        }
        if _trimesh.is_mesh(source):
            if all(value is None for value in look.values()):
                look |= _trimesh.appearance(source)
            source, faces = source.vertices, source.faces if faces is None else faces
        self._build(source, faces, normals, face_materials, one_sided, constant, **look)

    def _build(
        self,
        vertices: ArrayLike,
        faces: ArrayLike | None,
        normals: ArrayLike | None,
        face_materials: ArrayLike | None,
        one_sided: bool,
        constant: bool,
        *,
        colors: ArrayLike | None,
        face_colors: ArrayLike | None,
        uvs: ArrayLike | None,
        term_uvs: ArrayLike | None,
        material: Material | Sequence[Material] | None,
    ) -> None:
        loan = Loan()
        given = as_array(vertices, "vertices")
        check_shape(given, "vertices", ("V", 3))
        positions = loan.rows(given, np.float32)
        borrowed = {"vertices": given} if positions is given and can_change(given) else {}
        indices = None
        if faces is not None:
            given = _indices(faces, "faces", ("F", 3), len(positions))
            usable = given.dtype in (np.uint32, np.uint16)
            indices = loan.rows(given, given.dtype if usable else np.int32)
            borrowed |= {"faces": given} if indices is given and can_change(given) else {}
        elif len(positions) % 3:
            raise ValueError(f"without faces, {len(positions)} vertices do not make triangles")
        counts = len(positions), len(positions) // 3 if indices is None else len(indices)

        def read(values: ArrayLike | None, name: str, channels: int = 0) -> Any:
            """Takes colours unless it is given a number of channels."""
            if values is None:
                return None
            array = as_array(values, name)
            rows, rate = attribute(array, name, counts, "triangle" if "face" in name else None)
            if not channels:
                return loan.rows(rgba(rows, name), np.uint8), rate
            check_shape(array, name, (*array.shape[:-1], channels))
            return loan.rows(rows, np.float32), rate

        materials = [material] if isinstance(material, Material) else list(material or ())
        if not all(isinstance(one, Material) for one in materials):
            raise TypeError("material must be a Material, or several")
        if uvs is None and any(one._texture for one in materials):
            raise ValueError("a texture needs uvs")
        if face_materials is not None:
            numbers = _indices(face_materials, "face_materials", counts[1:], len(materials))
            face_materials = loan.copy(numbers, np.uint32)
        attributes = {
            "normals": read(normals, "normals", 3),
            "colors": read(colors, "colors") or read(face_colors, "face_colors"),
            "uvs": read(uvs, "uvs", 2),
            "term_uvs": read(term_uvs, "term_uvs", 2),
        }
        described = tuple(one._describe() for one in materials)
        parts = (positions, indices, *attributes.values(), described, face_materials, one_sided)
        self._create(parts, self._given_shape, bool(borrowed), constant, loan.places, loan)
        self._borrowed = borrowed

        keywords: dict[str, Any] = {"vertices": positions, "faces": indices}
        keywords |= {"material": materials, "face_materials": face_materials}
        for name, (rows, rate) in ((name, one) for name, one in attributes.items() if one):
            name = "face_colors" if name == "colors" and face_colors is not None else name
            by_corner = rate == RATES["corner"]
            keywords[name] = rows.reshape(counts[1], 3, rows.shape[1]) if by_corner else rows
        self._recipe: tuple[Callable[..., Mesh], tuple[Any, ...]] = (
            _from_keywords,
            (keywords | {"one_sided": one_sided, "constant": constant},),
        )

    @property
    def vertex_count(self) -> int:
        return self._counts()[0]

    @property
    def triangle_count(self) -> int:
        return self._counts()[1]

    def _view(self, name: str, rows: tuple[Any, int, int], count: int, dtype: Any) -> Array:
        """Borrowed rows are shown through their own array, so that a Loan can find its owner."""
        memory, stride, size = rows
        if name not in self._borrowed:
            return np.ndarray((count, 3), dtype, memory, strides=(stride, size))
        view: Array = self._borrowed[name].view(dtype)
        view.flags.writeable = False
        return view

    @property
    def vertices(self) -> Array:
        """The (V, 3) float32 positions, as a read-only view, before any instance's transform."""
        return self._view("vertices", self._expose()[0], self.vertex_count, np.float32)

    @property
    def faces(self) -> Array:
        """The (F, 3) indices, as a read-only view. The image `ids` holds numbers of its rows."""
        rows = self._expose()[1]
        if rows is None:
            return np.arange(3 * self.triangle_count, dtype=np.int32).reshape(-1, 3)
        dtype = np.uint16 if rows[2] == 2 else np.int32
        return self._view("faces", rows, self.triangle_count, dtype)

    @property
    def prepared(self) -> bool:
        """Whether the mesh has the hierarchy with which a frame costs only what is visible."""
        return self._prepared_bytes() > 0

    @property
    def prepared_bytes(self) -> int:
        """The memory that the prepared shape takes."""
        return self._prepared_bytes()

    def unprepare(self) -> None:
        """Frees the prepared shape. `render` makes it again once that pays."""
        self._unprepare()

    def compute_normals(self, crease: float | None = None, *, threads: int | None = None) -> None:
        """Replaces the normals. Edges sharper than `crease` degrees, by default 40, stay sharp."""
        interruptibly(lambda threads: self._compute_normals(crease_angle(crease), threads), threads)
        self._crease = {"crease": crease}

    def save(self, path: Path) -> None:
        """Writes the vertices and faces as binary PLY."""
        interruptibly(lambda _: self._write_ply(os.fsencode(path)))

    def __reduce__(self) -> tuple[Any, ...]:
        self._expose()  # raises if the arrays are gone
        return (*self._recipe, getattr(self, "_crease", None))

    def __setstate__(self, normals: dict[str, Any]) -> None:
        self.compute_normals(**normals)

    def __repr__(self) -> str:
        return f"<ztile.Mesh: {self.vertex_count} vertices, {self.triangle_count} triangles>"

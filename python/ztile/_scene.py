"""Scenes and their instances."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from . import _core, _trimesh
from ._arguments import UP_AXES, Array, Color, Path, affine, color_bytes, count, square
from ._calls import input_path, pass_on_warnings
from ._mesh import Mesh, MeshLike
from ._model import Model, describe_loading

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

UpAxis = Literal["+Y", "+Z", "+X", "-Y", "-Z", "-X"]

_UNCOLORED, _REPLACED, _TINTED = range(3)  # zt_coloring


def _opaque(color: Color) -> bytes:
    channels = color_bytes(color, "color")
    if channels[3] != 255:
        raise ValueError(f"an instance's colour is opaque, unlike {color!r}; a Material can blend")
    return channels[:3]


class Instance:
    """A mesh at its place in a scene. `Scene.add` makes one."""

    __slots__ = ("_number", "_scene")

    def __init__(self, scene: Scene, number: int) -> None:
        self._scene = scene
        self._number = number

    def _state(self) -> tuple[Mesh, bytes, bool, int, tuple[int, int, int]]:
        state = self._scene._instance(self._number)
        if state[0] is None:
            raise ValueError(f"instance {self._number} has been removed")
        return state

    @property
    def number(self) -> int:
        """What the image `instances` holds where this is seen. It never changes."""
        return self._number

    @property
    def mesh(self) -> Mesh:
        return self._state()[0]

    @property
    def transform(self) -> Array:
        """The 4x4 matrix from the mesh to the world. It is read-only, so assign a new one."""
        matrix = square(np.frombuffer(self._state()[1]))
        matrix.flags.writeable = False
        return matrix

    @transform.setter
    def transform(self, matrix: ArrayLike) -> None:
        self._scene._move(self._number, affine(matrix, "transform"))

    @property
    def visible(self) -> bool:
        """A hidden instance is in no image, drawing, shadow or bounds."""
        return self._scene._instance(self._number)[2]

    @visible.setter
    def visible(self, visible: bool) -> None:
        self._scene._set_visible(self._number, visible)

    def _color(self, coloring: int) -> tuple[int, int, int] | None:
        state = self._state()
        return state[4] if state[3] == coloring else None

    def _paint(self, coloring: int, color: Color | None) -> None:
        if color is not None:
            self._scene._set_color(self._number, coloring, *_opaque(color))
        elif self._color(coloring):
            self._scene._set_color(self._number, _UNCOLORED, 0, 0, 0)

    @property
    def color(self) -> tuple[int, int, int] | None:
        """An sRGB colour in place of the mesh's own colours and of any tint, or None."""
        return self._color(_REPLACED)

    @color.setter
    def color(self, color: Color | None) -> None:
        self._paint(_REPLACED, color)

    @property
    def tint(self) -> tuple[int, int, int] | None:
        """An sRGB colour that multiplies the mesh's own, in place of any `color`, or None."""
        return self._color(_TINTED)

    @tint.setter
    def tint(self, color: Color | None) -> None:
        self._paint(_TINTED, color)

    def remove(self) -> None:
        """Takes the instance out for good. The others keep their numbers."""
        self._scene._remove(self._number)

    def __index__(self) -> int:
        return self._number

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Instance):
            return NotImplemented
        return self._scene is other._scene and self._number == other._number

    def __hash__(self) -> int:
        return hash((id(self._scene), self._number))

    def __repr__(self) -> str:
        return f"<ztile.Instance {self._number}>"


class Scene(_core.Scene):
    """Instances of meshes. It starts with any that it is given, or with a trimesh.Scene's.

    Iterating gives the instances that have not been removed, and `scene[number]` gives one. Any
    threads may draw and edit a scene: an edit waits for the frames that are under way.
    """

    unit_millimetres: float | None = 1.0
    """The length of a unit, for drawings to scale. It is the files' own, or None if they differ."""
    _up_axis: UpAxis = "+Y"
    _up: tuple[float, ...] = (0.0, 1.0, 0.0)

    def __init__(self, *contents: Mesh | MeshLike | Any) -> None:
        converted: dict[int, Mesh] = {}
        for content in contents:
            placed = _trimesh.placed_meshes(content) if _trimesh.is_scene(content) else None
            for mesh, transform in [(content, None)] if placed is None else placed:
                converted[id(mesh)] = self.add(converted.get(id(mesh), mesh), transform).mesh

    @property
    def up_axis(self) -> UpAxis:
        """Up, for framing and world lighting: what the files agree on, or else "+Y"."""
        return self._up_axis

    @up_axis.setter
    def up_axis(self, axis: UpAxis) -> None:
        UP_AXES[axis]  # refuses any other word
        self._up = tuple(float(axis[0] + "1") if name == axis[1] else 0.0 for name in "XYZ")
        self._up_axis = axis

    def add(
        self, mesh: Mesh | MeshLike, transform: ArrayLike | None = None, color: Color | None = None
    ) -> Instance:
        """Adds an instance of a Mesh or a trimesh.Trimesh.

        `transform` is a 4x4 matrix that acts on column vectors. `color` replaces the mesh's own.
        """
        if not isinstance(mesh, Mesh):
            if not _trimesh.is_mesh(mesh):
                raise TypeError(f"a scene takes a Mesh or a Trimesh, not {type(mesh).__name__}")
            mesh = Mesh(mesh)
        rgb = None if color is None else _opaque(color)
        number = self._add(mesh, None if transform is None else affine(transform, "transform"))
        if rgb:
            self._set_color(number, _REPLACED, *rgb)
        return Instance(self, number)

    def load(
        self,
        path: Path,
        transform: ArrayLike | None = None,
        color: Color | None = None,
        *,
        appearance: bool = True,
        cache: bool | Path = False,
        assets: Iterable[Path] = (),
        texture_memory: int | None = None,
        threads: int | None = None,
    ) -> list[Instance]:
        """Adds the instances of a model file, and returns them.

        Args:
            path: PLY, OBJ, STL, OFF, glTF or 3MF, or one of Assimp's formats.
            transform: a 4x4 matrix that places the whole model.
            color: replaces the file's colours.
            appearance: False reads no colours or textures, but for those of cut-outs.
            cache: True, or the cache's folder, uses what `write_cache` wrote if that is fresh, and
                the meshes are then `prepared`. The cache and the model stay mapped, so the process
                dies if either is cut short.
            assets: folders besides its own in which the model may read files.
            texture_memory: the most bytes that its textures may take; by default 2 GiB.
            threads: by default, all.
        """
        placement = None if transform is None else affine(transform, "transform")
        rgb = None if color is None else _opaque(color)
        loading = describe_loading(appearance, assets, texture_memory, cache)
        model = Model(input_path(path), loading, threads)
        pass_on_warnings(model.warnings)
        meshes = tuple(model.mesh(number) for number in range(model.mesh_count))
        numbers = range(*self._add_model(model.handle, meshes, placement))
        if numbers.start == 0:
            self.up_axis, self.unit_millimetres = model.up_axis, model.unit_millimetres
        if self.up_axis != model.up_axis:
            self.up_axis = "+Y"
        if self.unit_millimetres != model.unit_millimetres:
            self.unit_millimetres = None
        if rgb:
            for number in numbers:
                self._set_color(number, _REPLACED, *rgb)
        return [Instance(self, number) for number in numbers]

    def prepare(self, *, threads: int | None = None) -> None:
        """Builds each mesh's hierarchy now. `render` does so by itself once that pays."""
        self._refresh(_core.CHORE_PREPARE_ALL, count(threads, "threads"))

    def _refresh(self, further_chores: int = 0, threads: int = 0) -> None:
        """Brings prepared shapes up to date with arrays that have changed."""
        if chores := self._list_chores(_core.CHORE_REFRESH | further_chores, threads):
            self._do_chores(chores, threads)

    @property
    def bounds(self) -> Array:
        """The least and greatest corner of all that is visible, as a (2, 3) array."""
        self._refresh()
        return np.frombuffer(self._bounds()).reshape(2, 3).copy()

    @property
    def triangle_count(self) -> int:
        """The triangles of the instances that are visible."""
        return self._counts()[1]

    def __getitem__(self, number: int) -> Instance:
        number = operator.index(number)
        number += self._counts()[0] if number < 0 else 0
        self._instance(number)  # refuses a number that is out of range
        return Instance(self, number)

    def __iter__(self) -> Iterator[Instance]:
        numbers = range(self._counts()[0])
        return (Instance(self, n) for n in numbers if self._instance(n)[0] is not None)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __reduce__(self) -> tuple[Any, ...]:
        instances = [self._instance(number) for number in range(self._counts()[0])]
        return Scene, (), (vars(self), instances)

    def __setstate__(self, state: tuple[dict[str, Any], list[Any]]) -> None:
        vars(self).update(state[0])
        stand_in = Mesh(np.empty((0, 3)))  # keeps the number of an instance that was removed
        for mesh, transform, visible, coloring, color in state[1]:
            number = self._add(mesh or stand_in, transform)
            self._set_visible(number, visible)
            self._set_color(number, coloring, *color)
            if mesh is None:
                self._remove(number)

    def __repr__(self) -> str:
        return f"<ztile.Scene: {len(self)} instances, {self.triangle_count} visible triangles>"


def as_scene(content: Any) -> Scene:
    return content if isinstance(content, Scene) else Scene(content)


def load(
    *paths: Path,
    color: Color | None = None,
    appearance: bool = True,
    cache: bool | Path = False,
    assets: Iterable[Path] = (),
    texture_memory: int | None = None,
    threads: int | None = None,
) -> Scene:
    """A scene of one or more model files. `Scene.load` has the options, and can place them."""
    scene = Scene()
    for path in paths:
        scene.load(
            path,
            color=color,
            appearance=appearance,
            cache=cache,
            assets=assets,
            texture_memory=texture_memory,
            threads=threads,
        )
    return scene

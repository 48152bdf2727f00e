"""Drawings as lines or polygons."""

from __future__ import annotations

import os
from typing import Literal, NamedTuple

import numpy as np

from . import _core
from ._arguments import CULLS, WINDINGS, Array, Choices, Path, count, crease_angle, positive
from ._calls import interruptibly
from ._camera import Camera, one_camera
from ._render import Cull
from ._scene import Scene, as_scene

_STYLES = Choices("style", "lines", "facets")


class Polygon(NamedTuple):
    """A convex part of a triangle, with its sRGB colour."""

    corners: Array
    color: tuple[int, int, int]
    instance: int
    triangle: int


def _points(memory: bytes, closed: bool) -> Array:
    points = np.frombuffer(memory).reshape(-1, 2)
    return np.concatenate((points, points[: int(closed)]))


class Drawing:
    """What `draw` found. Points are (N, 2) arrays of x and y, in pixels from the top left."""

    def __init__(self, handle: object, camera: Camera, unit_millimetres: float | None) -> None:
        self._handle = handle
        self._camera = camera
        self._unit_millimetres = unit_millimetres

    @property
    def visible(self) -> list[Array]:
        """The lines that are seen. One that is closed ends with its first point."""
        return [_points(*path) for path in _core.list_paths(self._handle, False)]

    @property
    def hidden(self) -> list[Array]:
        """The hidden parts of the lines, if they were asked for."""
        return [_points(*path) for path in _core.list_paths(self._handle, True)]

    @property
    def polygons(self) -> list[Polygon]:
        """The facets, to be filled in this order."""
        listed = _core.list_polygons(self._handle)
        return [Polygon(_points(path[0], False), *rest) for path, *rest in listed]

    def save(self, path: Path, *, scale: float | None = None) -> None:
        """Writes SVG, in pixels or in true millimetres at a `scale`, which is 0.5 for 1:2.

        A scale needs an orthographic camera, and goes by the scene's `unit_millimetres`.
        """
        if scale is not None and self._unit_millimetres is None:
            raise ValueError("the models' units differ, so set the scene's unit_millimetres first")
        unit = positive(self._unit_millimetres, "unit_millimetres")
        page = (self._camera._packed, positive(scale, "scale"), unit)
        interruptibly(lambda _: _core.write_svg(os.fsencode(path), False, self._handle, *page))

    def _repr_svg_(self) -> str:
        return _core.write_svg(b"a.svg", True, self._handle, self._camera._packed, 0, 0).decode()


def draw(
    scene: Scene,
    camera: Camera,
    style: Literal["lines", "facets"] = "lines",
    *,
    crease: float | None = None,
    hidden: bool = False,
    cull: Cull = "material",
    front_face: Literal["ccw", "cw"] = "ccw",
    threads: int | None = None,
) -> Drawing:
    """Finds what is visible at no particular resolution, as `ztile draw` does.

    "lines" are silhouettes, borders, intersections, and edges sharper than `crease` degrees, which
    is 40 by default. `hidden` also gives their hidden parts. "facets" are shaded polygons.
    """
    packed = one_camera(camera)
    scene = as_scene(scene)
    scene._refresh(_core.CHORE_FREEZE)
    options = (_STYLES[style], crease_angle(crease), hidden, CULLS[cull], WINDINGS[front_face])
    handle = interruptibly(
        lambda threads: _core.make_drawing(scene, packed, *options, threads),
        count(threads, "threads"),
    )
    return Drawing(handle, camera, scene.unit_millimetres)

"""The five functions that Giloi builds every hidden-surface method from.

They are projective mapping, intersection, containment, the depth test and the visibility test.

A point is three numbers. A segment is a (2, 3) array, and also stands for the line
`segment[0] + t * (segment[1] - segment[0])`. A facet is an (N, 3) array of the corners of a planar
polygon, convex or concave, whose outline does not cross itself.

Which side of a line or plane a corner is on is decided exactly, for coordinates that are zero or
between 1e-60 and 1e60 in size. Points that a function constructs are rounded.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, get_args

import numpy as np

from . import _core
from ._arguments import Array, Choices, doubles
from ._camera import Camera, one_camera

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

# The words of each are in the order of the library's enumeration.
Meeting = Literal["nowhere", "across", "along"]
"""Across is in one point, or for two facets on one line. Along is on a common line or plane."""
Containment = Literal["outside", "on_outline", "inside"]
Priority = Literal["disjoint", "first_in_front", "second_in_front", "level", "crossing"]
Facing = Literal["viewer", "edge_on", "away"]

_MEETINGS: tuple[Meeting, ...] = get_args(Meeting)
_CONTAINMENTS: tuple[Containment, ...] = get_args(Containment)
_PRIORITIES: tuple[Priority, ...] = get_args(Priority)
_FACINGS: dict[int, Facing] = dict(enumerate(get_args(Facing), -1))
_CONTAINMENT_TESTS = Choices("by", "crossings", "angles")


def _point(values: ArrayLike) -> Array:
    return doubles(values, "a point", (3,))


def _segment(values: ArrayLike) -> Array:
    return doubles(values, "a segment", (2, 3))


def _facet(values: ArrayLike) -> Array:
    return doubles(values, "a facet", ("N", 3))


def _unpack(memory: bytes, *shape: int) -> Array:
    return np.frombuffer(memory).reshape(*shape, 3).copy()


def facet_normal(facet: ArrayLike) -> Array:
    """Towards the side from which the corners run counter-clockwise; twice the area in length."""
    return _unpack(_core.facet_normal(_facet(facet)))


def project_point(camera: Camera, point: ArrayLike) -> Array:
    """Camera space to image space, where x and y are pixels and planes are still planes.

    The first pixel's centre is (0.5, 0.5). z is the depth if orthographic, and -1 / depth under
    perspective, where the depth must be positive. Lens distortion is ignored.
    """
    return _unpack(_core.project_point(one_camera(camera), _point(point)))


def project_facet(camera: Camera, facet: ArrayLike) -> Array | None:
    """World space to image space, or None if a corner is not before a perspective camera's eye."""
    corners = _core.project_facet(one_camera(camera), _facet(facet))
    return None if corners is None else _unpack(corners, -1)


def _with_place(meeting: int, t: float) -> tuple[Meeting, float | None]:
    return _MEETINGS[meeting], t if _MEETINGS[meeting] == "across" else None


def intersect_lines(a: ArrayLike, b: ArrayLike) -> tuple[Meeting, float | None]:
    """How two lines meet by x and y alone, and if across, the place t on `a`."""
    return _with_place(*_core.intersect_lines(_segment(a), _segment(b)))


def intersect_segments(a: ArrayLike, b: ArrayLike) -> tuple[Meeting, tuple[float, float] | None]:
    """How two segments meet by x and y alone, ends included, and from which t to which on `a`."""
    meeting, places = _core.intersect_segments(_segment(a), _segment(b))
    return _MEETINGS[meeting], places if meeting else None


def intersect_line_plane(line: ArrayLike, plane: ArrayLike) -> tuple[Meeting, float | None]:
    """How a line meets the whole plane of a facet, and if across, the place t on the line."""
    return _with_place(*_core.intersect_line_plane(_segment(line), _facet(plane)))


def intersect_facets(a: ArrayLike, b: ArrayLike) -> tuple[Meeting, Array]:
    """How two facets meet, and the (N, 2, 3) segments that they share if they meet across.

    A touch is a segment of no length. Coplanar facets meet along their plane wherever they lie in
    it, and a facet with no area meets nothing.
    """
    meeting, segments = _core.intersect_facets(_facet(a), _facet(b))
    return _MEETINGS[meeting], _unpack(segments, -1, 2)


def containment(
    facet: ArrayLike, point: ArrayLike, by: Literal["crossings", "angles"] = "crossings"
) -> Containment:
    """Where the point lies by x and y alone.

    It counts how often a ray from the point crosses the outline, or sums the angles under which the
    point sees the edges.
    """
    return _CONTAINMENTS[_core.contains(_facet(facet), _point(point), _CONTAINMENT_TESTS[by])]


def facet_hides(
    facet: ArrayLike, point: ArrayLike, *, pixels: float = 0.0, relative_depth: float = 0.0
) -> bool:
    """Whether the point is behind the facet or its outline, in image space.

    An edge-on facet hides nothing. The tolerances are those of `compare_facets`.
    """
    return _core.facet_hides(_facet(facet), _point(point), pixels, relative_depth)


def compare_facets(
    first: ArrayLike, second: ArrayLike, *, pixels: float = 0.0, relative_depth: float = 0.0
) -> Priority:
    """Which of two facets hides the other in image space. "crossing" ones each hide a part.

    Outlines within `pixels` of each other only touch, and values of z that differ by the fraction
    `relative_depth` are level. That allows for the rounding of projecting and splitting.
    """
    return _PRIORITIES[_core.compare_facets(_facet(first), _facet(second), pixels, relative_depth)]


def split_facet(facet: ArrayLike, other: ArrayLike) -> tuple[Array, Array]:
    """The parts of a facet before and behind the plane of `other`. One may have no corners.

    A facet in the plane goes before it. Lobes on one side are joined by edges along the cut. If
    `other` is edge-on, before is the side that its normal points to.
    """
    before, behind = _core.split_facet(_facet(facet), _facet(other))
    return _unpack(before, -1), _unpack(behind, -1)


def normal_facing(sight: ArrayLike, normal: ArrayLike) -> Facing:
    """Which way a surface with this outward normal faces, for someone who looks along `sight`."""
    return _FACINGS[_core.normal_facing(_point(sight), _point(normal))]


def facet_facing(facet: ArrayLike, viewer: ArrayLike, *, orthographic: bool = False) -> Facing:
    """Which way a facet faces. `viewer` is the eye, or the line of sight if orthographic."""
    return _FACINGS[_core.facet_facing(_facet(facet), bool(orthographic), _point(viewer))]

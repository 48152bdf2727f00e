"""Cameras."""

from __future__ import annotations

import math
import operator
import os
import struct
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack

import numpy as np

from . import _core
from ._arguments import (
    UP_AXES,
    Array,
    Choices,
    Path,
    affine,
    as_array,
    doubles,
    positive,
    square,
    vector,
)
from ._calls import input_path, interruptibly, pass_on_warnings
from ._scene import Scene, as_scene

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_VIEWS = Choices("view", "auto", "front", "back", "left", "right", "top", "bottom", "iso")
_APPLIED_TRANSFORMS = Choices("applied_transform", "warn", "keep", "undo")

# Where each part of a zt_camera is among the doubles that the extension packs.
_NUMBERS = struct.Struct("31d")
_ORTHOGRAPHIC, _FISHEYE, _NEAR, _FAR = 2, 3, 20, 21
_POSE, _INTRINSICS, _DISTORTION = slice(4, 16), slice(16, 20), slice(22, 30)

# OpenCV has the first pixel's centre at 0, and the library at 0.5.
_HALF_PIXEL = 0.5


class Framing(TypedDict, total=False):
    """The options of Camera.fit and Camera.orbit."""

    size: tuple[int, int]
    view: Literal["auto", "front", "back", "left", "right", "top", "bottom", "iso"]
    eye: ArrayLike | None
    target: ArrayLike | None
    up: ArrayLike | None
    fov: float | None
    ortho: float | Literal["fit"] | None
    near: float | None
    far: float | None


def _size(size: tuple[int, int]) -> tuple[int, int]:
    if len(size) != 2 or not all(0 < operator.index(side) < 2**31 for side in size):
        raise ValueError(f"size is a width and a height in pixels, not {size!r}")
    return int(size[0]), int(size[1])


def _range(near: float | None, far: float | None) -> tuple[float, float]:
    return near or 0.0, positive(far, "far")


def _lens(fov: float | None, ortho: float | None) -> tuple[float, float]:
    if fov is not None and ortho is not None:
        raise ValueError("give fov or ortho, not both")
    return positive(fov, "fov"), positive(ortho, "ortho")


def _fit(
    scene: Scene,
    count: int,
    /,
    *,
    size: tuple[int, int] | None = None,
    view: str = "auto",
    eye: ArrayLike | None = None,
    target: ArrayLike | None = None,
    up: ArrayLike | None = None,
    fov: float | None = None,
    ortho: float | Literal["fit"] | None = None,
    near: float | None = None,
    far: float | None = None,
    pose: Array | None = None,
    intrinsics: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0),
) -> list[Camera]:
    if isinstance(ortho, str) and (ortho != "fit" or fov is not None):
        raise ValueError(f"ortho is a height or 'fit', and cannot go with fov: not {ortho!r}")
    scene = as_scene(scene)
    points = {"eye": eye, "target": target, "up": up}
    framing = (
        (0, 0) if size is None else _size(size),
        *(None if one is None else doubles(one, name, (3,)) for name, one in points.items()),
        pose,
        *_lens(fov, None if isinstance(ortho, str) else ortho),
        isinstance(ortho, str),
        intrinsics,
        *_range(near, far),
        UP_AXES[scene.up_axis],
        _VIEWS[view],
    )
    scene._refresh()
    return [Camera._of(packed) for packed in _core.fit_cameras(scene, framing, count)]


class Camera:
    """A view with its image's size. It is made by one of the class methods, and cannot be changed.

    Each takes `size` as (width, height). `near` and `far` cut away what is nearer or farther along
    the view axis. By default nothing is cut, which costs no precision.
    """

    __slots__ = ("_name", "_packed", "_shape")
    _name: str
    _packed: bytes
    _shape: tuple[int, int]

    def __init__(self) -> None:
        raise TypeError("use Camera.look_at, .opencv, .opengl, .fit or .orbit, or load_cameras")

    @staticmethod
    def _of(packed: bytes, name: str = "") -> Camera:
        camera = Camera.__new__(Camera)
        width, height = _NUMBERS.unpack(packed)[:2]
        camera._packed, camera._name, camera._shape = packed, name, (int(height), int(width))
        return camera

    def _numbers(self) -> list[float]:
        return list(_NUMBERS.unpack(self._packed))

    @staticmethod
    def look_at(
        eye: ArrayLike,
        target: ArrayLike = (0, 0, 0),
        size: tuple[int, int] = (1024, 768),
        *,
        up: ArrayLike = (0, 1, 0),
        fov: float | None = None,
        ortho: float | None = None,
        near: float | None = None,
        far: float | None = None,
    ) -> Camera:
        """A camera at `eye`.

        `fov` is the vertical field of view in degrees, by default 45. With `ortho` the camera is
        orthographic, and sees that many units from top to bottom.
        """
        points = vector(eye, "eye"), vector(target, "target"), vector(up, "up")
        return Camera._of(
            _core.look_at(_size(size), *points, *_lens(fov, ortho), *_range(near, far))
        )

    @staticmethod
    def opencv(
        K: ArrayLike,
        world_to_camera: ArrayLike,
        size: tuple[int, int],
        *,
        distortion: ArrayLike | None = None,
        fisheye: bool = False,
        near: float | None = None,
        far: float | None = None,
    ) -> Camera:
        """A calibrated camera: x right, y down, z forward, and the first pixel's centre at (0, 0).

        `K` is 3x3, and `world_to_camera` 4x4 or 3x4. `distortion` is OpenCV's k1, k2, p1, p2, k3,
        k4, k5, k6 or the first of them, or k1 to k4 for a `fisheye`.
        """
        (fx, skew, cx), (shear, fy, cy), last_row = doubles(K, "K", (3, 3)).tolist()
        if not (fx > 0 and fy > 0 and skew == shear == 0 and last_row == [0, 0, 1]):
            raise ValueError("K must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], with fx and fy > 0")
        (camera,) = _fit(
            Scene(),
            1,
            size=size,
            near=near,
            far=far,
            pose=affine(world_to_camera, "world_to_camera"),
            intrinsics=(fx, fy, cx + _HALF_PIXEL, cy + _HALF_PIXEL),
        )
        terms = [] if distortion is None else as_array(distortion, "distortion").ravel().tolist()
        most = 4 if fisheye else 8
        if any(terms[most:]) or not all(map(math.isfinite, terms)):
            raise ValueError(f"distortion takes up to {most} finite numbers, not {terms}")
        terms = [*terms[:2], 0, 0, *terms[2:]] if fisheye else terms
        numbers = camera._numbers()
        numbers[_FISHEYE] = bool(fisheye)
        numbers[_DISTORTION] = (terms + [0] * 8)[:8]
        return Camera._of(_NUMBERS.pack(*numbers))

    @staticmethod
    def opengl(view: ArrayLike, projection: ArrayLike, size: tuple[int, int]) -> Camera:
        """The camera that sees what OpenGL would, though row 0 is at the top.

        Both matrices are 4x4 and act on column vectors, as in `projection @ view @ point`.
        """
        columns = (
            square(affine(view, "view")).T.copy(),
            doubles(projection, "projection", (4, 4)).T.copy(),
        )
        return Camera._of(_core.from_opengl(*columns, _size(size)))

    @staticmethod
    def fit(scene: Scene, **framing: Unpack[Framing]) -> Camera:
        """A camera in whose image the scene fills 90%, as `ztile render` chooses one.

        Whatever is given is kept: `size`, `eye`, `target`, `up`, `fov`, `ortho`, `near` and `far`
        as in `look_at`. `view` names a side to look from, and `ortho` may be "fit".
        """
        return _fit(scene, 1, **framing)[0]

    @staticmethod
    def orbit(scene: Scene, count: int, **framing: Unpack[Framing]) -> list[Camera]:
        """A turntable of cameras about the up axis, with the options of `fit`."""
        return _fit(scene, count, **framing)

    @property
    def name(self) -> str:
        """The image's name in a camera file, which is not safe as a path; otherwise empty."""
        return self._name

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height."""
        return self._shape[::-1]

    @property
    def K(self) -> Array:
        """The 3x3 intrinsics, as `opencv` takes them."""
        fx, fy, cx, cy = self._numbers()[_INTRINSICS]
        return np.array([[fx, 0, cx - _HALF_PIXEL], [0, fy, cy - _HALF_PIXEL], [0, 0, 1]])

    @property
    def world_to_camera(self) -> Array:
        """The 4x4 pose, as `opencv` takes it."""
        return square(self._numbers()[_POSE])

    @property
    def orthographic(self) -> bool:
        """If so, `K` maps x and y to pixels without a division by z."""
        return bool(self._numbers()[_ORTHOGRAPHIC])

    def __eq__(self, other: object) -> bool:
        return self._packed == other._packed if isinstance(other, Camera) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._packed)

    def __reduce__(self) -> tuple[Any, ...]:
        return Camera._of, (self._packed, self._name)

    def __repr__(self) -> str:
        name = f" {self._name!r}" if self._name else ""
        return f"<ztile.Camera{name}: {self._shape[1]}x{self._shape[0]}>"


def one_camera(camera: Camera) -> bytes:
    """What the extension takes for a camera, where a list of them makes no sense."""
    if not isinstance(camera, Camera):
        raise TypeError(f"one Camera is needed, not {type(camera).__name__}")
    return camera._packed


def load_cameras(
    path: Path,
    *,
    size: tuple[int, int] | None = None,
    applied_transform: Literal["warn", "keep", "undo"] = "warn",
    near: float | None = None,
    far: float | None = None,
) -> list[Camera]:
    """The views of a COLMAP model, or of a NeRF or nerfstudio transforms.json.

    `size` serves a file that states none. `applied_transform` is "undo" if the model is in COLMAP's
    coordinates and not in those that nerfstudio turned them to.
    """
    arguments = (
        input_path(path),
        (0, 0) if size is None else _size(size),
        _APPLIED_TRANSFORMS[applied_transform],
    )
    views, log = interruptibly(lambda _: _core.load_cameras(*arguments))
    pass_on_warnings(log)
    cameras = []
    for packed, name in views:
        numbers = list(_NUMBERS.unpack(packed))
        numbers[_NEAR], numbers[_FAR] = _range(near, far)
        cameras.append(Camera._of(_NUMBERS.pack(*numbers), os.fsdecode(name)))
    return cameras

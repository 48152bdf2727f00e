"""The images of a frame or a batch, and what can be done with them."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from . import _core
from ._arguments import (
    Array,
    Choices,
    Path,
    as_array,
    attribute,
    check_shape,
    new_array,
    rgba,
)
from ._calls import interruptibly
from ._camera import Camera
from ._loans import Destinations, Loan
from ._mesh import Mesh
from ._renderer import Settings, renderer_for
from ._scene import Instance, Scene

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Show = Literal["color", "depth", "normals", "ids", "wireframe"]

_SHOWS = Choices("show", "color", "depth", "normals", "ids", "wireframe")
_MOST_SHOWN_VIEWS = 16
_SAMPLES = 4  # their place in the tuple that describes a frame

_BYTE, _FLOAT, _INT = np.dtype(np.uint8), np.dtype(np.float32), np.dtype(np.int32)

# The members of zt_images, with the type and shape of a pixel. Those whose names start with
# "sample" have a further axis before that shape.
PIXELS: dict[str, tuple[np.dtype[Any], tuple[int, ...]]] = {
    "color": (_BYTE, (4,)),
    "depth": (_FLOAT, ()),
    "ids": (_INT, ()),
    "instances": (_INT, ()),
    "normals": (_FLOAT, (3,)),
    "barycentrics": (_FLOAT, (3,)),
    "keys": (np.dtype(np.uint32), ()),
    "sample_keys": (np.dtype(np.uint32), ()),
    "sample_instances": (_INT, ()),
    "sample_colors": (np.dtype(np.uint16), (4,)),
    "base_colors": (_BYTE, (4,)),
    "uvs": (_FLOAT, (2,)),
    "positions": (_FLOAT, (3,)),
}
OUTPUTS = Choices("an output", *PIXELS)


def image_shape(name: str, shape: tuple[int, ...], samples: int) -> tuple[int, ...]:
    """The shape of an output whose views, rows and columns have this shape."""
    pixel = PIXELS[name][1]
    return (*shape, samples, *pixel) if name.startswith("sample") else shape + pixel


def names_of_images(bits: int) -> list[str]:
    return [name for name, number in OUTPUTS.items() if bits >> number & 1]


def save_image(
    path: Path, image: ArrayLike, *, depth_scale: float = 1000, draft: bool = False
) -> None:
    """Writes an image in the format that the extension names. The file appears whole or not at all.

    RGB or RGBA bytes go to .png, .jpg, .bmp or .tga, and depth to .npy, .exr or a 16-bit .png with
    `depth_scale` steps to a unit. Ids and images of two or three floats go to .npy. A `draft` JPEG
    takes about half the time and bytes, and loses fine colour.
    """
    _write_image(os.fsencode(path), False, image, depth_scale, draft)


def written_by_ztile(path: Path) -> bool:
    """Whether a file is a PNG, JPEG or SVG that ztile wrote, as one may ask before replacing it."""
    return _core.written_by_ztile(os.fsencode(path))


def _png(picture: Array) -> bytes:
    return _write_image(b"picture.png", True, picture, 0, False)


def _write_image(
    path: bytes, in_memory: bool, image: ArrayLike, depth_scale: float, draft: bool
) -> bytes:
    pixels = as_array(image, "the image")
    check_shape(pixels, "the image", ("H", "W"), ("H", "W", 2), ("H", "W", 3), ("H", "W", 4))
    kind: int  # a zt_pixel_type
    dtype: np.dtype[Any]
    if pixels.ndim == 2:
        kind, dtype = (1, _FLOAT) if pixels.dtype.kind == "f" else (2, _INT)
    elif pixels.dtype.kind == "f" and pixels.shape[2] < 4:
        kind, dtype = 3 if pixels.shape[2] == 3 else 4, _FLOAT
    else:
        kind, dtype, pixels = 0, _BYTE, rgba(pixels, "the image")
    height, width = pixels.shape[:2]

    def write(threads: int) -> bytes:
        loan = Loan()
        rows = loan.rows(pixels, dtype)
        return _core.write_image(
            path, in_memory, rows, width, height, kind, depth_scale, draft, threads
        )

    return interruptibly(write)


class Images:
    """What `render` drew: an array for each output that was asked for, with row 0 at the top.

    For a list of cameras each array has a first axis for the views, and `images[i]` is one view.
    """

    color: Array
    """(H, W, 4) uint8: sRGB and straight alpha."""
    depth: Array
    """(H, W) float32: the distance along the view axis, or 0."""
    ids: Array
    """(H, W) int32: the triangle's number in its mesh, or -1."""
    instances: Array
    """(H, W) int32: the instance's number, or -1."""
    normals: Array
    """(H, W, 3) float32: unit, in world space, on the camera's side, or 0."""
    barycentrics: Array
    """(H, W, 3) float32: the weights of the triangle's corners, or 0."""
    base_colors: Array
    """(H, W, 4) uint8: the unlit colour, or 0."""
    uvs: Array
    """(H, W, 2) float32, or 0."""
    positions: Array
    """(H, W, 3) float32: in world space, or 0."""
    keys: Array
    """(H, W) uint32, for compositing: the greater is nearer, and 0 is nothing."""
    sample_keys: Array
    """(H, W, samples) uint32."""
    sample_instances: Array
    """(H, W, samples) int32."""
    sample_colors: Array
    """(H, W, samples, 4) uint16."""
    boxes: Array
    """(B,) bool: whether anything in each of the `boxes` could be seen. False is certain."""
    profile: Any
    """A Profile, or a list with one for each view."""

    _cameras: Camera | list[Camera]
    _frame: tuple[Any, ...]
    _settings: Settings
    _meshes: list[Mesh | None]  # of each instance, when the images were drawn

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name in PIXELS:
                raise AttributeError(f"{name} was not drawn: add {name!r} to render's outputs")
            if name in ("boxes", "profile"):
                raise AttributeError(f"{name} was not asked for: give render the option {name}")
            if name == "_meshes":
                raise AttributeError("images that have been pickled no longer know their meshes")
            raise AttributeError(f"Images has no attribute {name!r}")

    def _outputs(self) -> dict[str, Array]:
        return {name: array for name, array in vars(self).items() if name in PIXELS}

    def _need(self, purpose: str, *names: str) -> list[Array]:
        if missing := [name for name in names if name not in vars(self)]:
            raise ValueError(f"{purpose} needs {' and '.join(missing)} among render's outputs")
        return [as_array(vars(self)[name], name) for name in names]

    def _shape(self) -> tuple[int, ...]:
        cameras = self._cameras
        return cameras._shape if isinstance(cameras, Camera) else (len(cameras), *cameras[0]._shape)

    def __len__(self) -> int:
        if isinstance(self._cameras, Camera):
            raise TypeError("these are the images of one camera, not of a list")
        return len(self._cameras)

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, view: int | slice) -> Images:
        len(self)  # refuses a lone view
        part = Images()
        for name, value in vars(self).items():
            by_view = name == "_cameras" or not name.startswith("_")
            vars(part)[name] = value[view] if by_view else value
        if not part._cameras:
            raise IndexError("the slice holds no view")
        return part

    def __iter__(self) -> Iterator[Images]:
        return (self[view] for view in range(len(self)))

    def _views(self) -> list[Images]:
        return [self] if isinstance(self._cameras, Camera) else list(self)

    def _copies(self, purpose: str, names: Collection[str]) -> dict[str, Array]:
        """Packed copies of some of the images, for a pass to read and change."""
        copies = {}
        for name, image in zip(names, self._need(purpose, *names), strict=True):
            check_shape(image, name, image_shape(name, self._shape(), self._frame[_SAMPLES]))
            dtype = PIXELS[name][0]
            if image.dtype.kind == "f" and dtype.kind != "f":
                raise TypeError(f"{name} must hold {dtype}, not {image.dtype}")
            copies[name] = image.astype(dtype, order="C")
        return copies

    def _start_pass(self, copies: dict[str, Array], scene: Scene | None = None) -> tuple[Any, ...]:
        """What the extension takes for a pass over one view."""
        assert isinstance(self._cameras, Camera)
        return (
            renderer_for(self._settings),
            Scene() if scene is None else scene,
            self._frame,
            self._cameras._packed,
            tuple(map(copies.get, PIXELS)),
        )

    def _paint(
        self,
        purpose: str,
        names: Collection[str],
        run: Callable[[tuple[Any, ...]], None],
        scene: Scene | None = None,
    ) -> Array:
        """Runs a pass over copies of each view's images, and returns the colours that it leaves."""
        if not isinstance(self._cameras, Camera):
            return np.stack([view._paint(purpose, names, run, scene) for view in self])
        copies = self._copies(purpose, names)
        picture = copies.setdefault("color", np.empty((*self._shape(), 4), _BYTE))
        run(self._start_pass(copies, scene))
        return picture

    def _sources(self, values: Any) -> tuple[list[Mesh | None], list[Any]]:
        """Each instance's mesh and values, or a single pair that serves them all."""
        meshes = list(self._meshes)
        if isinstance(values, Mapping):
            keyed = {key if isinstance(key, Mesh) else int(key): one for key, one in values.items()}
            known = {*meshes, *range(len(meshes))}
            if unknown := [key for key in keyed if key not in known]:
                raise ValueError(f"{unknown[0]} was not in the scene when it was drawn")
            chosen = [keyed.get(number, keyed.get(mesh)) for number, mesh in enumerate(meshes)]  # type: ignore[arg-type]
            return meshes, chosen
        present = set(meshes) - {None}
        if len(present) > 1:
            (instances,) = self._need("interpolating in a scene of several meshes", "instances")
            seen = np.zeros(len(meshes) + 1, bool)
            seen[instances] = True
            present = {meshes[number] for number in np.flatnonzero(seen[:-1])}
        if len(present) > 1:
            raise ValueError(
                f"{len(present)} meshes are in view, so interpolate needs a dictionary from each "
                "mesh or instance to its values"
            )
        return [present.pop() if present else None], [values]

    def interpolate(
        self,
        values: ArrayLike | Mapping[Mesh | Instance | int, ArrayLike] | Mapping[Any, Any],
        *,
        per: Literal["vertex", "corner", "triangle"] | None = None,
        background: float = 0.0,
        out: ArrayLike | None = None,
    ) -> Array:
        """Interpolates values on a mesh, with perspective, to a float32 image (H, W, C).

        It needs the outputs "ids" and "barycentrics", and with several meshes "instances".

        Args:
            values: (V, C) for each vertex, (F, 3, C) for each corner or (F, C) for each triangle.
                One number for each gives an image (H, W). Where several meshes are in view, give a
                dictionary from meshes or instances to their values. Others get the background.
            per: needed only for triangles' values where a mesh has as many triangles as vertices.
            background: for pixels where nothing is seen.
            out: an array to write into.
        """
        shape = self._shape()
        loan = Destinations(stacked=len(shape) == 3)
        meshes, chosen = self._sources(values)
        pixel_shapes = set()
        converted: dict[tuple[Mesh | None, int], tuple[Array, int] | None] = {}
        for mesh, one in zip(meshes, chosen, strict=True):
            if one is None or (mesh, id(one)) in converted:
                continue
            array = as_array(one, "the values")
            scalar = array.ndim == (2 if per == "corner" else 1)
            pixel_shapes.add(() if scalar else array.shape[-1:])
            converted[mesh, id(one)] = None
            if mesh:
                array = array[..., None] if scalar else array
                rows, rate = attribute(array, "the values", mesh._counts(), per)
                converted[mesh, id(one)] = loan.rows(rows, _FLOAT), rate
        if len(pixel_shapes) != 1:
            raise ValueError("interpolate needs values, with the same channels for every mesh")
        pixel = pixel_shapes.pop()
        sources = [converted.get((mesh, id(one))) for mesh, one in zip(meshes, chosen, strict=True)]

        names = ["ids", "barycentrics", "instances"][: 3 if len(meshes) > 1 else 2]
        inputs: list[Array | None] = [None, None, None]
        for i, image in enumerate(self._need("interpolate", *names)):
            inputs[i] = loan.rows(image, PIXELS[names[i]][0], len(shape) - 2)
        if out is None:
            result = written = new_array(shape + pixel, _FLOAT)
        else:
            result, written = loan.take(out, "out", shape + pixel, _FLOAT)
        loan.check()
        _core.interpolate(
            renderer_for(self._settings),
            shape[0] if len(shape) == 3 else 0,
            (shape[-1], shape[-2]),
            (*inputs, written),
            [mesh if source else None for mesh, source in zip(meshes, sources, strict=True)],
            tuple(sources),
            math.prod(pixel),
            background,
        )
        loan.finish()
        return result

    def picture(self, show: Show | None = None) -> Array:
        """An RGBA picture of the images, as `ztile render --show` paints it.

        By default it shows the first of colour, depth, normals and ids that was drawn.
        """
        chosen = show or self._showable() or "color"
        return self._paint(
            f"a picture of {chosen}",
            _inputs_of(chosen),
            lambda work: _core.paint(work, _SHOWS[chosen]),
        )

    def _showable(self) -> Any:
        return next((show for show in _SHOWS if vars(self).keys() >= set(_inputs_of(show))), None)

    def save(self, path: Path, show: Show | None = None) -> None:
        """Writes one view's `picture`. `save_image` writes the other images as they are."""
        if not isinstance(self._cameras, Camera):
            raise ValueError("a file takes one view, so use images[i].save")
        save_image(path, self.picture(show))

    def _repr_png_(self) -> bytes | None:
        """For notebooks: the picture, or a sheet of the first views."""
        if not self._showable():
            return None
        if isinstance(self._cameras, Camera):
            return _png(self.picture())
        pictures = self[:_MOST_SHOWN_VIEWS].picture()
        columns = math.ceil(math.sqrt(len(pictures)))
        pictures = np.pad(pictures, [(0, -len(pictures) % columns), (0, 0), (0, 0), (0, 0)])
        rows = [np.hstack(list(row)) for row in np.split(pictures, len(pictures) // columns)]
        step = math.ceil(columns * max(self._shape()[1:]) / 4096)
        return _png(np.vstack(rows)[::step, ::step])

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_meshes"}

    def __repr__(self) -> str:
        return f"<ztile.Images {self._shape()}: {', '.join(self._outputs())}>"


def _inputs_of(show: str) -> list[str]:
    return names_of_images(_core.show_inputs(_SHOWS[show]))

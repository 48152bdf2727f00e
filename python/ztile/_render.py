"""Drawing frames."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from . import _core, _shader
from ._arguments import (
    CULLS,
    WINDINGS,
    Choices,
    Color,
    color_bytes,
    count,
    doubles,
    new_array,
    vector,
)
from ._camera import Camera
from ._images import OUTPUTS, PIXELS, Images, image_shape
from ._loans import Destinations
from ._profile import Limits, describe_limits, make_profile
from ._renderer import ISAS, Isa, renderer_for
from ._scene import Scene, as_scene

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Cull = Literal["none", "back", "front", "material"]

METHODS = Choices("method", "zbuffer", "backface", "painter", "raycast", "priority")
_SHADINGS = Choices("shading", "smooth", "flat")
_LIGHTINGS = Choices("lighting", "studio", "world", "none")
_PATHS = Choices("path", "auto", "stream", "prepared")

# What may be done to the meshes before a frame, for each of those paths.
_CHORES = (
    _core.CHORE_NORMALS | _core.CHORE_REFRESH | _core.CHORE_PREPARE,
    _core.CHORE_NORMALS,
    _core.CHORE_NORMALS | _core.CHORE_REFRESH | _core.CHORE_PREPARE_ALL,
)
_PRIORITY_CHORES = _core.CHORE_REFRESH | _core.CHORE_FREEZE
_DEFAULT_SAMPLES = _core.default_samples()
_NO_DIRECTION = (0.0, 0.0, 0.0)


def _direction(values: ArrayLike, name: str) -> tuple[float, ...]:
    direction = vector(values, name)
    if not any(direction):
        raise ValueError(f"{name} is (0, 0, 0), which is no direction")
    return direction


def _list_cameras(cameras: Iterable[Camera]) -> list[Camera]:
    listed = list(cameras) if isinstance(cameras, Iterable) else [cameras]
    for camera in listed:
        if not isinstance(camera, Camera):
            raise TypeError(f"a Camera or a list of them is needed, not {type(camera).__name__}")
    if not listed:
        raise ValueError("the list of cameras is empty")
    return listed


def render(
    scene: Scene,
    camera: Camera | Iterable[Camera],
    outputs: str | Iterable[str] | None = None,
    *,
    out: Images | Mapping[str, ArrayLike] | None = None,
    samples: int | None = None,
    background: Color | None = None,
    shading: Literal["smooth", "flat"] = "smooth",
    lighting: Literal["studio", "world", "none"] = "studio",
    sky: ArrayLike | None = None,
    sun: ArrayLike | None = None,
    ambient_occlusion: bool | None = None,
    edges: bool = False,
    shader: _shader.Shader | None = None,
    cull: Cull = "material",
    front_face: Literal["ccw", "cw"] = "ccw",
    method: Literal["zbuffer", "backface", "painter", "raycast", "priority"] = "zbuffer",
    boxes: ArrayLike | None = None,
    profile: bool = False,
    limits: Limits | None = None,
    cpu_counters: bool = False,
    threads: int | None = None,
    isa: Isa = "auto",
    path: Literal["auto", "stream", "prepared"] = "auto",
    tile_size: int | None = None,
    hiz: bool = True,
    bin_budget: int | None = None,
) -> Images:
    """Draws a scene through a camera, or through each of a list of cameras of one size.

    The defaults are those of `ztile render`, and so are the bytes. No option from `threads` on
    changes an image.

    Args:
        scene: a Scene, or for a single use anything that one can be made from.
        camera: a list is quicker than a loop, since its views are shared among the threads.
        outputs: names of the arrays of Images. By default those in `out`, or else "color" and
            "depth". Only these are computed.
        out: arrays or CPU tensors to write into, by name, or the Images of an earlier call.
        samples: 1, 4 or 8 for each pixel of colour; by default 4.
        background: a name, "#RRGGBB[AA]", integers up to 255 or floats up to 1; by default slate.
        shading: "flat" ignores the meshes' normals.
        lighting: lights that move with the camera, the same fixed in the world, or none at all.
        sky: the top of world lighting; by default the scene's `up_axis`.
        sun: the direction towards a light that casts shadows.
        ambient_occlusion: darkens pockets and contacts. It is on unless the lighting is "none" or
            there is a shader.
        edges: draws silhouettes and creases.
        shader: takes the place of the lights. It gets Fragments, on any thread, and returns (N, 3)
            or (N, 4) linear colours. It cannot use scenes.
        cull: which sides to leave out. "material" means the backs of one-sided meshes.
        front_face: the winding of a front on the screen.
        method: how hidden surfaces are removed.
        boxes: (B, 2, 3) least and greatest corners in the world. `Images.boxes` says which of them
            the scene does not certainly hide.
        profile: gives `Images.profile`, with counters and the times of stages.
        limits: from `measure_limits`. It gives a profile that holds each stage against them.
        cpu_counters: gives a profile with the CPU's own counters, which slow the frame. Where the
            system refuses them, NotImplementedError says why.
        threads: by default `default_threads()`.
        isa: one of `available_isas()`; by default the widest.
        path: whether meshes are prepared first. "auto" does it once that pays.
        tile_size: 16, 32, 64 or 128 pixels.
        hiz: False switches the hierarchical z tests off.
        bin_budget: the bytes for a pass's triangles.
    """
    scene = as_scene(scene)
    cameras = camera if isinstance(camera, Camera) else _list_cameras(camera)
    shape: tuple[int, ...]
    if isinstance(cameras, Camera):
        packed, shape = cameras._packed, cameras._shape
    else:
        packed = b"".join([one._packed for one in cameras])
        shape = (len(cameras), *cameras[0]._shape)
    stacked = len(shape) == 3

    given = out._outputs() if isinstance(out, Images) else out or {}
    if outputs is None:
        outputs = () if given else ("color", "depth")
    names = [outputs, *given] if isinstance(outputs, str) else [*outputs, *given]
    if samples is None:
        samples = _DEFAULT_SAMPLES if "color" in names or "sample_colors" in names else 1
    elif samples not in (1, 4, 8):
        raise ValueError(f"a pixel has 1, 4 or 8 samples, not {samples!r}")

    if sun is not None and lighting == "none":
        raise ValueError('a sun cannot go with lighting="none", which shows the stored colours')

    images = Images()
    results = vars(images)
    destinations = Destinations(stacked, indirect=shader is not None) if given else None
    written: list[Any] = [None] * len(PIXELS)
    for name in names:
        number = OUTPUTS[name]
        if written[number] is not None:
            continue
        dtype, whole = PIXELS[name][0], image_shape(name, shape, samples)
        if destinations and name in given:
            results[name], written[number] = destinations.take(given[name], name, whole, dtype)
        else:
            results[name] = written[number] = new_array(whole, dtype)
    if boxes is not None:
        boxes = doubles(boxes, "boxes", ("B", 2, 3))
        images.boxes = new_array((*shape[:-2], len(boxes)), np.dtype(bool))

    images._cameras = cameras
    images._frame = frame = (
        METHODS[method],
        CULLS[cull],
        WINDINGS[front_face],
        _SHADINGS[shading],
        samples,
        None if background is None else color_bytes(background, "background"),
        path == "stream" and method != "priority",
        _LIGHTINGS[lighting],
        scene._up if sky is None else _direction(sky, "sky"),
        _NO_DIRECTION if sun is None else _direction(sun, "sun"),
    )
    budget = 0 if bin_budget is None else count(bin_budget, "bin_budget")
    images._settings = settings = (ISAS[isa], threads or 0, tile_size or 0, hiz, budget)
    measuring = None
    if profile or cpu_counters or limits is not None:
        measuring = (cpu_counters, None if limits is None else describe_limits(limits))
    arguments = (
        scene,
        packed,
        stacked,
        frame,
        tuple(written),
        # A renderer that has read the CPU's counters goes on doing so, and so is not kept.
        _core.make_renderer(settings) if cpu_counters else renderer_for(settings),
        settings,
        -1 if ambient_occlusion is None else bool(ambient_occlusion),
        edges,
        None if shader is None else _shader.adapt(shader),
        measuring,
        boxes,
        results.get("boxes"),
        _CHORES[_PATHS[path]] | (_PRIORITY_CHORES if method == "priority" else 0),
    )
    first_try = True
    while True:
        if destinations:
            destinations.check()
        answer = _core.render(*arguments, first_try)
        if not isinstance(answer, int):
            break
        scene._do_chores(answer, threads or 0)
        first_try = False
    images._meshes, measured = answer
    if destinations:
        destinations.finish()
    if measuring:
        profiles = [make_profile(one) for one in measured]
        images.profile = profiles if stacked else profiles[0]
    return images

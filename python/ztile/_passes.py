"""Passes over finished images. They leave the images as they are, and return new arrays.

They read the arrays that the Images hold now, so those may have been composited since the frame.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from . import _core
from ._arguments import Array, check_shape
from ._images import PIXELS, Images, names_of_images
from ._render import METHODS
from ._scene import Scene, as_scene

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def _as_images(images: Images) -> Images:
    if not isinstance(images, Images):
        raise TypeError(f"the Images that render returns are needed, not {type(images).__name__}")
    return images


def apply_effects(
    images: Images,
    scene: Scene | None = None,
    *,
    ambient_occlusion: bool | None = None,
    edges: bool = False,
) -> Array:
    """The colour image with ambient occlusion, which is on unless it is unlit, and edges.

    Draw "color" and "depth" with `ambient_occlusion=False`, and for `edges` also "normals". Given
    the `scene`, the effects see through its blended materials and glass. Otherwise those are solid.
    """
    frame = _as_images(images)._frame
    occludes = _core.occludes_by_default(frame) if ambient_occlusion is None else ambient_occlusion
    drawn = Scene() if scene is None else as_scene(scene)
    is_priority = frame[0] == METHODS["priority"]
    drawn._refresh(_core.CHORE_NORMALS * bool(edges) | _core.CHORE_FREEZE * is_priority)
    inputs = _core.effects_inputs(frame, occludes, edges)
    return images._paint(
        "apply_effects",
        names_of_images(inputs) or ["color"],
        lambda work: _core.apply_effects(work, occludes, edges),
        drawn,
    )


def resolve_samples(images: Images) -> Array:
    """The colour image that "sample_colors" give, without effects."""
    return _as_images(images)._paint("resolve_samples", ["sample_colors"], _core.resolve_samples)


def tint_clusters(scene: Scene, images: Images) -> Array:
    """The colour image with a tint for each cluster. It needs "ids" and "instances".

    Only prepared meshes have clusters, so this prepares the scene.
    """
    scene = as_scene(scene)
    scene.prepare()
    names = ["color", "ids", "instances"]
    return _as_images(images)._paint("tint_clusters", names, _core.tint_clusters, scene)


def compare_images(scene: Scene, images: Images, other: Images | Mapping[str, ArrayLike]) -> Array:
    """A bool for each pixel, which is True where two renderings of one view disagree.

    They agree if they show the same triangle, or depths within 1 part in 10,000, or if the pixel's
    centre is within 1/128 pixel of an edge of either triangle. Both need "depth", "ids" and
    "instances". `other` may be another renderer's arrays, by those names.
    """
    scene = as_scene(scene)
    scene._refresh()
    names = ["depth", "ids", "instances"]
    given = other._outputs() if isinstance(other, Images) else other
    if not isinstance(given, Mapping):
        raise TypeError(f"Images, or arrays by name, are needed, not {type(other).__name__}")
    others = Images()
    vars(others).update(given, _cameras=_as_images(images)._cameras, _frame=images._frame)
    for one in images, others:
        for name, image in zip(names, one._need("compare_images", *names), strict=True):
            check_shape(image, name, images._shape())
    masks = np.empty((len(images._views()), *images._shape()[-2:]), bool)
    for view, other_view, mask in zip(images._views(), others._views(), masks, strict=True):
        work = view._start_pass(view._copies("compare_images", names), scene)
        copies = other_view._copies("compare_images", names)
        _core.compare_images(work, tuple(map(copies.get, PIXELS)), mask)
    return masks.reshape(images._shape())


def is_empty(images: Images) -> bool:
    """Whether every view holds only background. Keys, samples and uvs are not looked at."""
    if all(name in ("keys", "uvs") or "sample" in name for name in _as_images(images)._outputs()):
        images._need("is_empty", "depth")
    return all(
        _core.images_are_empty(view._start_pass(view._copies("is_empty", view._outputs())))
        for view in images._views()
    )


def explain_empty_view(scene: Scene, images: Images) -> str:
    """The likely reason why a view shows nothing, such as "the model is behind the camera".

    Of a list of views, it is for the first that shows nothing.
    """
    views = _as_images(images)._views()
    view = views[0] if len(views) == 1 else next(filter(is_empty, views), views[0])
    scene = as_scene(scene)
    scene._refresh()
    return _core.explain_empty_view(view._start_pass({}, scene))

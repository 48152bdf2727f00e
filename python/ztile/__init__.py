"""Exact depth, id and colour images of triangle meshes, with no GPU.

    scene = ztile.load("scan.ply")
    camera = ztile.Camera.look_at(eye=(0, 1, 3), target=(0, 0, 0), size=(640, 480))
    images = ztile.render(scene, camera, outputs=("depth", "ids"))

The manual is docs/python.md in ztile's source.
"""

import os

from . import _core, blocks, geometry
from ._camera import Camera, load_cameras
from ._drawing import Drawing, Polygon, draw
from ._images import Images, save_image, written_by_ztile
from ._material import Material, Texture
from ._mesh import Mesh
from ._model import generate, generate_file, write_cache
from ._passes import (
    apply_effects,
    compare_images,
    explain_empty_view,
    is_empty,
    resolve_samples,
    tint_clusters,
)
from ._profile import (
    Event,
    Limits,
    Profile,
    StageCost,
    TriangleSizes,
    measure_limits,
    measure_triangle_sizes,
)
from ._render import render
from ._renderer import available_isas, default_threads
from ._scene import Instance, Scene, load
from ._shader import Fragments

__all__ = [
    "Camera",
    "Drawing",
    "Event",
    "Fragments",
    "Images",
    "Instance",
    "Limits",
    "Material",
    "Mesh",
    "Polygon",
    "Profile",
    "Scene",
    "StageCost",
    "Texture",
    "TriangleSizes",
    "apply_effects",
    "available_isas",
    "blocks",
    "compare_images",
    "default_threads",
    "draw",
    "explain_empty_view",
    "generate",
    "generate_file",
    "geometry",
    "is_empty",
    "load",
    "load_cameras",
    "measure_limits",
    "measure_triangle_sizes",
    "render",
    "resolve_samples",
    "save_image",
    "tint_clusters",
    "write_cache",
    "written_by_ztile",
]
__version__: str = _core.VERSION

os.register_at_fork(
    before=_core.before_fork,
    after_in_parent=_core.after_fork_in_parent,
    after_in_child=_core.after_fork_in_child,
)

"""Exact depth, id and colour images of triangle meshes, with no GPU.

    scene = ztile.load("scan.ply")
    camera = ztile.Camera.look_at(eye=(0, 1, 3), target=(0, 0, 0), size=(640, 480))
    images = ztile.render(scene, camera, outputs=("depth", "ids"))

The manual is docs/python.md in ztile's source.
"""

import os

from . import _core
from ._camera import Camera, load_cameras
from ._drawing import Drawing, Polygon, draw
from ._images import Images, Profile, save_image
from ._material import Material, Texture
from ._mesh import Mesh
from ._model import generate, write_cache
from ._render import explain_empty_view, render
from ._renderer import available_isas, default_threads
from ._scene import Instance, Scene, load
from ._shader import Fragments

__all__ = [
    "Camera",
    "Drawing",
    "Fragments",
    "Images",
    "Instance",
    "Material",
    "Mesh",
    "Polygon",
    "Profile",
    "Scene",
    "Texture",
    "available_isas",
    "default_threads",
    "draw",
    "explain_empty_view",
    "generate",
    "load",
    "load_cameras",
    "render",
    "save_image",
    "write_cache",
]
__version__: str = _core.VERSION

os.register_at_fork(
    before=_core.before_fork,
    after_in_parent=_core.after_fork_in_parent,
    after_in_child=_core.after_fork_in_child,
)

"""Reads trimesh's objects, which are known by their attributes so that it need not be imported."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._material import Material


def is_mesh(thing: object) -> bool:
    return hasattr(thing, "vertices") and hasattr(thing, "faces")


def is_scene(thing: object) -> bool:
    return hasattr(thing, "graph") and hasattr(thing, "geometry")


def placed_meshes(scene: Any) -> list[tuple[Any, Any]]:
    """Each node's mesh and transform. Paths and point clouds are left out."""
    nodes = (scene.graph[node] for node in scene.graph.nodes_geometry)
    placed = ((scene.geometry[name], transform) for transform, name in nodes)
    return [(mesh, transform) for mesh, transform in placed if is_mesh(mesh)]


def appearance(mesh: Any) -> dict[str, Any]:
    """The keyword arguments of Mesh that give it the same colours or texture."""
    visual: Any = getattr(mesh, "visual", None)
    kind = getattr(visual, "kind", None)
    if kind == "vertex":
        return {"colors": visual.vertex_colors}
    if kind == "face":
        return {"face_colors": visual.face_colors}
    if kind != "texture":
        return {}
    source = visual.material
    is_gltf = hasattr(source, "baseColorTexture")
    image = getattr(source, "baseColorTexture" if is_gltf else "image", None)
    textured = image is not None and visual.uv is not None
    # A simple material's colour is grey unless it was set, and is not meant to dim its image.
    factor = source.baseColorFactor if is_gltf else None if textured else source.main_color
    modes: dict[str | None, Any] = {"MASK": "cutout", "BLEND": "blend"}
    material = Material(
        (1, 1, 1) if factor is None else np.asarray(factor) / 255,
        image.convert("RGBA") if image is not None and textured else None,
        alpha_mode=modes.get(getattr(source, "alphaMode", None), "opaque"),
        alpha_cutoff=getattr(source, "alphaCutoff", None) or 0.5,
    )
    # trimesh has v = 0 at an image's last row.
    return {"material": material, "uvs": visual.uv * (1, -1) + (0, 1) if textured else None}

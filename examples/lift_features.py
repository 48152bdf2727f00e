"""Lifts image features onto a mesh: lift_features.py MODEL FEATURES.npy

Each pixel's features are shared among the corners of the triangle that it sees, by their
barycentric weights, and averaged over all views. The result has a row for each vertex of the
model's first mesh, which is 0 where no view saw the vertex.
"""

import sys

import numpy as np
import ztile
from numpy.typing import NDArray


def find_features(pictures: NDArray[np.uint8]) -> NDArray[np.float32]:
    """(N, H, W, C) features of RGBA pictures. A network goes here; this one gives the colours."""
    return pictures[..., :3].astype(np.float32) / np.float32(255)


def main(model: str, output: str) -> None:
    scene = ztile.load(model)
    instance = scene[0]
    mesh = instance.mesh
    cameras = [
        camera
        for view in ("iso", "front")
        for camera in ztile.Camera.orbit(scene, 12, size=(256, 256), view=view)
    ]
    cameras.append(ztile.Camera.fit(scene, size=(256, 256), view="bottom"))
    outputs = ("color", "ids", "instances", "barycentrics")
    images = ztile.render(scene, cameras, outputs, lighting="none", samples=1)
    features = find_features(images.color)

    seen = images.instances == instance.number
    corners, weights = mesh.faces[images.ids[seen]].ravel(), images.barycentrics[seen]

    def sum_at_vertices(values: NDArray[np.float32]) -> NDArray[np.float64]:
        return np.bincount(corners, values.ravel(), mesh.vertex_count).astype(np.float64)

    totals = sum_at_vertices(weights)
    sums = [sum_at_vertices(weights * channel[:, None]) for channel in features[seen].T]
    lifted = np.stack(sums, axis=1) / np.maximum(totals, 1e-12)[:, None]
    np.save(output, lifted)

    # Drawing the lifted features again shows how much of the images they hold.
    error = np.abs(images.interpolate({mesh: lifted}) - features)[seen].mean()
    print(f"{np.mean(totals > 0):.0%} of the vertices were seen; the mean error is {error:.4f}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])

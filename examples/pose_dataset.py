"""Makes a small data set for pose estimation: pose_dataset.py FOLDER MODEL...

Each frame has the models in random poses, with a picture, a depth image and two masks for each
model: what is visible of it, and all of it as if nothing were in front (amodal). poses.json has the
intrinsics and each model's transform to the camera, in OpenCV's conventions. The models should
share a unit.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np
import ztile
from numpy.typing import NDArray

K = np.array([[570.0, 0, 319.5], [0, 570.0, 239.5], [0, 0, 1]])


class Model:
    """The instances of one file, which move together."""

    def __init__(self, scene: ztile.Scene, path: Path) -> None:
        self.name = path.name
        self.parts = [(part, part.transform) for part in scene.load(path)]
        low, high = scene.bounds  # of this model, since the others are hidden
        self.centre, self.size = (low + high) / 2, float(np.linalg.norm(high - low))
        self.show(False)

    def show(self, visible: bool) -> None:
        for part, _ in self.parts:
            part.visible = visible

    def place(self, random: np.random.Generator, unit: float) -> NDArray[np.float64]:
        """Turns the model at random, and puts it somewhere before the camera."""
        rotation, triangle = np.linalg.qr(random.normal(size=(3, 3)))
        rotation *= np.sign(np.diag(triangle))  # which makes all rotations equally likely
        rotation *= np.sign(np.linalg.det(rotation))
        pose = np.eye(4)
        pose[:3, :3] = rotation
        place = random.uniform((-0.3, -0.2, 1.5), (0.3, 0.2, 2.5))
        pose[:3, 3] = unit * place - rotation @ self.centre
        tint = random.uniform(0.4, 1, 3)
        for part, transform in self.parts:
            part.transform, part.tint = pose @ transform, tint
        return pose


def save_mask(path: Path, mask: NDArray[np.bool_]) -> None:
    ztile.save_image(path, np.dstack([mask] * 3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--frames", type=int, default=10)
    arguments = parser.parse_args()
    folder = arguments.folder
    folder.mkdir(parents=True, exist_ok=True)

    scene = ztile.Scene()
    models = [Model(scene, path) for path in arguments.models]
    unit = max(model.size for model in models)
    camera = ztile.Camera.opencv(K, np.eye(4), size=(640, 480))
    random = np.random.default_rng(0)
    frames: dict[str, Any] = {}
    for name in (f"{frame:04}" for frame in range(arguments.frames)):
        poses, amodal_masks = [], []
        for model in models:
            poses.append(model.place(random, unit))
            model.show(True)
            amodal_masks.append(ztile.render(scene, camera, "instances").instances >= 0)
            model.show(False)

        for model in models:
            model.show(True)
        images = ztile.render(scene, camera, ("color", "depth", "instances"))
        images.save(folder / f"{name}.png")
        ztile.save_image(folder / f"{name}-depth.npy", images.depth)

        objects = []
        for number, (model, amodal) in enumerate(zip(models, amodal_masks, strict=True)):
            model.show(False)
            visible = np.isin(images.instances, [part.number for part, _ in model.parts])
            save_mask(folder / f"{name}-{number}-visible.png", visible)
            save_mask(folder / f"{name}-{number}-amodal.png", amodal)
            fraction = visible.sum() / max(amodal.sum(), 1)
            pose = poses[number].tolist()
            objects.append({"model": model.name, "pose": pose, "visible_fraction": fraction})
        frames[name] = {"K": K.tolist(), "objects": objects}
    (folder / "poses.json").write_text(json.dumps(frames, indent=1))


if __name__ == "__main__":
    main()

"""The examples run, and their results are right."""

import json
import subprocess
import sys

import numpy as np
import pytest


@pytest.fixture
def example(data):
    def run(name, *words):
        subprocess.run([sys.executable, data.parent / "examples" / name, *words], check=True)

    return run


def test_the_pose_data_set_is_consistent(example, data, tmp_path):
    open_image = pytest.importorskip("PIL.Image").open
    example("pose_dataset.py", tmp_path, data / "knot.ply", data / "convex.obj", "--frames", "3")
    frames = json.loads((tmp_path / "poses.json").read_text())
    assert len(frames) == 3
    hidden_parts = 0
    for name, frame in frames.items():
        for number, record in enumerate(frame["objects"]):
            visible, amodal = (
                np.array(open_image(tmp_path / f"{name}-{number}-{kind}.png"))[..., 0] > 0
                for kind in ("visible", "amodal")
            )
            assert not (visible & ~amodal).any()
            assert record["visible_fraction"] == pytest.approx(visible.sum() / amodal.sum())
            hidden_parts += (amodal & ~visible).any()
    assert hidden_parts


def test_lifted_colours_are_the_meshs_own(example, tmp_path):
    corners = [(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)]
    sides = ["1 2 4 3", "5 7 8 6", "1 5 6 2", "3 4 8 7", "1 3 7 5", "2 6 8 4"]
    lines = [f"v {x} {y} {z} {x} {y} {z}" for x, y, z in corners] + [f"f {s}" for s in sides]
    (tmp_path / "cube.obj").write_text("\n".join(lines))
    example("lift_features.py", tmp_path / "cube.obj", tmp_path / "features.npy")
    assert np.array_equal(np.load(tmp_path / "features.npy") > 0.7, corners)

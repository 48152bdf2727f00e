"""The package gives the command's bytes."""

import json
import shutil

import numpy as np
import pytest
import ztile
from ztile import Camera

SIZE = (160, 120)

PICTURES = [
    ("", {}),
    ("--samples 1 --shading flat", {"samples": 1, "shading": "flat"}),
    ("--samples 8 --background transparent", {"samples": 8, "background": "transparent"}),
    ("--background 10,20,30 --cull front", {"background": (10, 20, 30), "cull": "front"}),
    ("--ambient-occlusion off --edges", {"ambient_occlusion": False, "edges": True}),
    ("--lighting none", {"lighting": "none"}),
    ("--lighting none --ambient-occlusion on", {"lighting": "none", "ambient_occlusion": True}),
    ("--lighting world --sun 1,2,1", {"lighting": "world", "sun": (1, 2, 1)}),
    ("--lighting world --sky 1,0,0", {"lighting": "world", "sky": (1, 0, 0)}),
    ("--method painter", {"method": "painter"}),
    ("--method raycast", {"method": "raycast"}),
]


@pytest.mark.parametrize("model", ["knot.ply", "lantern.obj"])
@pytest.mark.parametrize(("words", "options"), PICTURES)
def test_pictures(command, data, tmp_path, model, words, options):
    command("render", data / model, "--size", "160x120", "-o", "theirs.png", *words.split())
    scene = ztile.load(data / model)
    ztile.render(scene, Camera.fit(scene, size=SIZE), **options).save(tmp_path / "ours.png")
    assert (tmp_path / "ours.png").read_bytes() == (tmp_path / "theirs.png").read_bytes()


@pytest.mark.parametrize("show", ["depth", "normals", "ids", "wireframe"])
def test_painted_pictures(command, data, tmp_path, show):
    command("render", data / "knot.ply", "--size", "160x120", "-o", "theirs.png", "--show", show)
    scene = ztile.load(data / "knot.ply")
    outputs = ["color", "depth", "normals", "ids", "instances", "barycentrics"]
    images = ztile.render(scene, Camera.fit(scene, size=SIZE), outputs, ambient_occlusion=False)
    images.save(tmp_path / "ours.png", show)
    assert (tmp_path / "ours.png").read_bytes() == (tmp_path / "theirs.png").read_bytes()


K = [[150, 0, 79.5], [0, 140, 60], [0, 0, 1]]
POSE = [[1, 0, 0, 0.1], [0, -1, 0, 0], [0, 0, -1, 4]]
CAMERAS = [
    (
        "--eye 0,1,3 --target 0,0,0 --fov 50 --near 2.5",
        lambda _: Camera.look_at((0, 1, 3), (0, 0, 0), SIZE, fov=50, near=2.5),
    ),
    (
        "--intrinsics 150,140,79.5,60 --pose 1,0,0,0.1,0,-1,0,0,0,0,-1,4",
        lambda _: Camera.opencv(K, POSE, SIZE),
    ),
    ("--view top --ortho fit", lambda scene: Camera.fit(scene, size=SIZE, view="top", ortho="fit")),
    ("--view iso", lambda scene: Camera.fit(scene, size=SIZE, view="iso")),
]


@pytest.mark.parametrize(("words", "make_camera"), CAMERAS)
def test_data_images(command, data, tmp_path, words, make_camera):
    names = ["depth", "ids", "instances", "normals", "barycentrics", "uvs", "positions"]
    files = [word for name in names for word in (f"--{name}", f"{name}.npy")]
    models = data / "knot.ply", data / "lantern.obj"
    command("render", *models, "--size", "160x120", *words.split(), *files)
    scene = ztile.load(*models)
    images = ztile.render(scene, make_camera(scene), names)
    assert images.depth.any()
    for name in names:
        assert getattr(images, name).tobytes() == np.load(tmp_path / f"{name}.npy").tobytes()


def test_orbit_of_a_placed_and_coloured_model_with_z_up(command, square, tmp_path, shift):
    corners = "".join(f"vertex {x} {y} {x * y}\n" for x, y, _ in square[0][:3])
    model = tmp_path / "part.stl"
    model.write_text(f"solid\nfacet normal 0 0 0\nouter loop\n{corners}endloop\nendfacet\nendsolid")
    words = "--orbit 3 --size 160x120 --color red --lighting world -o {name}.png"
    command("render", "--transform", "1,0,0,5,0,1,0,0,0,0,1,0", model, *words.split())
    scene = ztile.Scene()
    scene.load(model, shift(5, 0, 0), "red")
    assert scene.up_axis == "+Z"
    views = ztile.render(scene, Camera.orbit(scene, 3, size=SIZE), lighting="world")
    for number, view in enumerate(views):
        assert view._repr_png_() == (tmp_path / f"{number}.png").read_bytes()


def test_camera_file_with_a_distorting_lens(command, data, tmp_path, shift):
    frames = [{"file_path": "first.png", "transform_matrix": shift(0, 0, 4).tolist()}]
    lens = {"w": 80, "h": 60, "fl_x": 70, "cx": 40, "cy": 30, "k1": 0.1, "p2": 0.01}
    (tmp_path / "transforms.json").write_text(json.dumps(lens | {"frames": frames}))
    command("render", data / "knot.ply", "--cameras", tmp_path, "--far", "4", "--depth", "d.npy")
    (loaded,) = ztile.load_cameras(tmp_path, far=4)
    assert loaded.name == "first.png"
    rebuilt = Camera.opencv(
        loaded.K, loaded.world_to_camera, loaded.size, distortion=(0.1, 0, 0, 0.01), far=4
    )
    assert rebuilt == loaded
    depth = ztile.render(ztile.load(data / "knot.ply"), loaded, "depth").depth
    assert depth.any()
    assert np.array_equal(depth, np.load(tmp_path / "d.npy"))


@pytest.mark.parametrize(
    ("words", "options", "framing", "scale"),
    [
        ("--hidden dashed --crease 0", {"hidden": True, "crease": 0}, {}, None),
        ("--style facets", {"style": "facets"}, {}, None),
        ("--view front --ortho fit --scale 1:2", {}, {"view": "front", "ortho": "fit"}, 0.5),
    ],
)
def test_drawings(command, data, tmp_path, words, options, framing, scale):
    command("draw", data / "crossing.obj", "-o", "theirs.svg", *words.split())
    scene = ztile.load(data / "crossing.obj")
    drawing = ztile.draw(scene, Camera.fit(scene, **framing), **options)
    drawing.save(tmp_path / "ours.svg", scale=scale)
    assert (tmp_path / "ours.svg").read_text() == (tmp_path / "theirs.svg").read_text()


def test_generated_meshes(command, tmp_path):
    command("generate", "terrain", "--triangles", 500, "--seed", 3, "-o", "theirs.ply")
    ztile.generate("terrain", 500, seed=3).save(tmp_path / "ours.ply")
    assert (tmp_path / "ours.ply").read_bytes() == (tmp_path / "theirs.ply").read_bytes()
    ztile.generate_file(tmp_path / "direct.ply", "terrain", 500, seed=3)
    assert (tmp_path / "direct.ply").read_bytes() == (tmp_path / "theirs.ply").read_bytes()


def test_the_commands_cache_is_read(command, data, tmp_path):
    model = shutil.copy(data / "knot.ply", tmp_path)
    command("prepare", model)
    assert ztile.load(model, cache=True)[0].mesh.prepared
    assert not ztile.load(model)[0].mesh.prepared

"""Bad input raises an exception that names its cause."""

import numpy as np
import pytest
import ztile
from ztile import Camera, Mesh, Scene, render

V, F = np.eye(3, dtype=np.float32), np.array([[0, 1, 2]], np.int32)
CAMERA = Camera.look_at((2, 2, 2), size=(8, 6))
SCENE = Scene(Mesh(V, F))


def draw(*outputs, **options):
    return render(SCENE, CAMERA, outputs or None, **options)


DRAWN = draw("color", "depth", "ids", "instances")


def compare_with(image):
    return ztile.compare_images(SCENE, DRAWN, dict.fromkeys(("depth", "ids", "instances"), image))


def spoiled_images():
    images = draw("ids", "barycentrics")
    images.ids[:] = 1000
    return images


def draw_with_an_edited_index():
    faces = F.copy()
    scene = Scene(Mesh(V, faces))
    scene.prepare()
    faces[0, 1] = 7
    render(scene, CAMERA, "depth")


def borrow_a_dangling_view():
    owner = np.zeros((3000, 3), np.float32)
    view = owner[:]
    owner.resize((3, 3), refcheck=False)
    Mesh(view)


MISTAKES = [
    (draw_with_an_edited_index, ValueError, "index"),
    (borrow_a_dangling_view, ValueError, "given up"),
    (lambda: compare_with(np.zeros((2, 6, 8), np.int32)), ValueError, r"\(6, 8\)"),
    (lambda: ztile.compare_images(SCENE, DRAWN, DRAWN.depth), TypeError, "arrays by name"),
    (lambda: ztile.apply_effects(DRAWN.color), TypeError, "Images"),
    (lambda: ztile.is_empty(draw("uvs")), ValueError, "needs depth"),
    (lambda: Mesh(np.zeros((4, 2))), ValueError, r"vertices .* \(V, 3\), not \(4, 2\)"),
    (lambda: Mesh("a.ply"), TypeError, "vertices must hold real numbers"),
    (lambda: Mesh(np.zeros((4, 3))), ValueError, "4 vertices do not make triangles"),
    (lambda: Mesh(V, [[0, 1, 3]]), ValueError, "index 3 is out of range"),
    (lambda: Mesh(V, [[0, 1, -1]]), ValueError, "index -1 is out of range"),
    (lambda: Mesh(V, [[0, 1, 2**32]]), ValueError, "index 4294967296"),
    (lambda: Mesh(V, [[0, 1, 1.5]]), TypeError, "faces must hold integers"),
    (lambda: Mesh(V, [[0, 1, 2], [0]]), ValueError, "faces"),
    (lambda: Mesh(V, F, normals=np.zeros((2, 3))), ValueError, "normals must have the shape"),
    (lambda: Mesh(V, F, uvs=np.zeros((3, 3))), ValueError, "uvs must have the shape"),
    (lambda: Mesh(V, F, colors=np.full((3, 3), 255.0)), ValueError, "floats from 0 to 1"),
    (lambda: Mesh(V, F, texture=np.ones((2, 2))), ValueError, "needs uvs"),
    (lambda: Mesh(V, F, face_materials=[1]), ValueError, "face_materials: the index 1"),
    (lambda: Mesh(V, F).__init__(V, F), ValueError, "twice"),
    (lambda: Scene(Mesh.__new__(Mesh)), TypeError, "initialised"),
    (lambda: Mesh.__new__(Mesh).vertices, TypeError, "initialised"),
    (lambda: ztile.Texture(np.ones((0, 4))), ValueError, "texture"),
    (lambda: SCENE.add(V), TypeError, "not ndarray"),
    (lambda: SCENE.add(Mesh(V), np.ones((4, 4))), ValueError, "transposed"),
    (lambda: SCENE.add(Mesh(V), np.full((3, 4), np.nan)), ValueError, "not finite"),
    (lambda: SCENE.add(Mesh(V), color="mauve"), ValueError, "mauve"),
    (lambda: SCENE.add(Mesh(V), color="#ff000080"), ValueError, "opaque"),
    (lambda: Camera.look_at((0, 0, 0)), ValueError, "apart from the target"),
    (lambda: Camera.look_at((1, 0, 0), size=(0, 5)), ValueError, "size"),
    (lambda: Camera.look_at((1, 0, 0), size=(99999, 5)), ValueError, "limit of 16384"),
    (lambda: Camera.look_at((1, 0, 0), fov=0), ValueError, "fov"),
    (lambda: Camera.opencv(np.ones((3, 3)), np.eye(4), (4, 4)), ValueError, "K must be"),
    (lambda: Camera.opencv(np.eye(3), np.zeros((3, 4)), (4, 4)), ValueError, "singular"),
    (lambda: Camera.orbit(SCENE, 10**9), ValueError, "1 to 1000000 views"),
    (lambda: Camera.fit(SCENE, view="side"), ValueError, "front, back"),
    (lambda: render(SCENE, None), TypeError, "Camera"),
    (lambda: render(SCENE, []), ValueError, "empty"),
    (lambda: render(SCENE, [CAMERA, Camera.fit(SCENE)]), ValueError, "number 1 is 1024x768"),
    (lambda: draw("colour"), ValueError, "one of color, depth"),
    (lambda: draw(method="magic"), ValueError, "method is one of"),
    (lambda: draw(samples=3), ValueError, "1, 4 or 8"),
    (lambda: draw(threads=-1), ValueError, "negative"),
    (lambda: draw(sun=(0, 0, 0)), ValueError, "no direction"),
    (lambda: [draw(isa=isa) for isa in ("neon", "sse4")], NotImplementedError, "lacks"),
    (lambda: draw(out={"depth": np.zeros((6, 8))}), TypeError, "depth must hold float32"),
    (lambda: draw(out={"ids": np.zeros((6, 7), "i4")}), ValueError, r"\(6, 8\), not \(6, 7\)"),
    (lambda: draw(out={"depth": np.broadcast_to(V[0, 0], (6, 8))}), ValueError, "written"),
    (lambda: draw(boxes=np.zeros((2, 6))), ValueError, r"\(B, 2, 3\)"),
    (lambda: draw(shader=lambda _: [1, 0, 0]), ValueError, "a shader's result"),
    (lambda: draw(shader=lambda _: 1 / 0), ZeroDivisionError, "zero"),
    (lambda: draw(shader=lambda _: SCENE[0].remove()), RuntimeError, "cannot use scenes"),
    (lambda: draw(shader=lambda _: ztile.draw(SCENE, CAMERA)), RuntimeError, "cannot use scenes"),
    (lambda: draw("ids").interpolate(V), ValueError, "needs barycentrics"),
    (lambda: draw("ids", "barycentrics").interpolate(V[:2]), ValueError, r"not \(2, 3\)"),
    (lambda: draw("ids", "barycentrics").interpolate({5: V}), ValueError, "5 was not in"),
    (lambda: spoiled_images().interpolate(V), ValueError, "1000|id"),
    (lambda: draw("depth").picture("normals"), ValueError, "needs normals"),
    (lambda: ztile.apply_effects(draw(), edges=True), ValueError, "needs normals"),
    (lambda: draw(shader=lambda _: ztile.apply_effects(DRAWN)), RuntimeError, "cannot use scenes"),
    (lambda: ztile.resolve_samples(DRAWN), ValueError, "needs sample_colors"),
    (lambda: ztile.compare_images(SCENE, DRAWN, {"depth": V}), ValueError, "ids and instances"),
    (lambda: compare_with(np.zeros((8, 6), int)), ValueError, r"\(6, 8\), not \(8, 6\)"),
    (lambda: compare_with(np.zeros((6, 8))), TypeError, "ids must hold int32"),
    (lambda: draw(limits=5), TypeError, "measure_limits"),
    (lambda: ztile.measure_limits(rounds=-1), ValueError, "rounds"),
    (lambda: ztile.measure_triangle_sizes(SCENE, [CAMERA]), TypeError, "one Camera"),
    (lambda: ztile.geometry.facet_normal(V[:2]), ValueError, "at least 3 corners"),
    (lambda: ztile.geometry.intersect_lines(V, V), ValueError, r"a segment .* \(2, 3\)"),
    (lambda: draw().save("picture.gif"), ValueError, r"\.png"),
    (lambda: draw().save("/absent/picture.png"), OSError, "absent"),
    (lambda: ztile.draw(SCENE, CAMERA).save("a.svg", scale=1), ValueError, "orthographic"),
    (lambda: ztile.load("absent.ply"), FileNotFoundError, "absent.ply"),
    (lambda: ztile.load_cameras("absent"), FileNotFoundError, "absent"),
]


@pytest.mark.parametrize(("mistake", "kind", "cause"), MISTAKES)
def test_a_mistake_is_named_and_harms_nothing(mistake, kind, cause, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    before = draw().color
    with pytest.raises(kind, match=cause):
        mistake()
    assert len(SCENE) == 1
    assert np.array_equal(draw().color, before)
    assert not list(tmp_path.iterdir())


def test_a_damaged_file_is_named(data, tmp_path):
    (tmp_path / "cut.ply").write_bytes((data / "knot.ply").read_bytes()[:2000])
    with pytest.raises(ValueError, match=r"cut\.ply"):
        ztile.load(tmp_path / "cut.ply")

"""Editing scenes, and preparing them."""

import copy
import pickle
import weakref

import numpy as np
import pytest
import ztile
from ztile import Camera, Mesh, Scene, render

CENTRE = (24, 32)


def test_hidden_and_removed_instances_leave_the_others_their_numbers(square, camera, shift):
    scene, mesh = Scene(), Mesh(*square)
    near, middle, far = (scene.add(mesh, shift(0, 0, z)) for z in (1, 0, -1))

    def seen():
        images = render(scene, camera, ("instances", "depth"))
        return images.instances[CENTRE], pytest.approx(images.depth[CENTRE])

    assert seen() == (0, 3)
    near.visible = False
    assert seen() == (1, 4)
    middle.remove()
    assert seen() == (far.number, 5)
    near.visible = True
    near.transform = shift(0, 0, 2)
    assert seen() == (0, 2)
    assert list(scene) == [near, far]
    assert scene[-1] == far
    assert scene.triangle_count == 4
    assert scene.bounds.tolist() == [[-1, -1, -1], [1, 1, 2]]
    with pytest.raises(ValueError, match="removed"):
        middle.visible = True
    with pytest.raises(IndexError):
        scene[3]


def test_colours_replace_and_tints_multiply(square, camera):
    scene = Scene()
    instance = scene.add(Mesh(*square, colors=[(255, 255, 0)] * 4), color="blue")

    def seen():
        return render(scene, camera, lighting="none").color[CENTRE].tolist()

    assert seen() == [0, 0, 255, 255]
    instance.tint = (0.0, 1.0, 1.0)
    assert (instance.color, instance.tint) == (None, (0, 255, 255))
    assert seen() == [0, 255, 0, 255]
    instance.tint = None
    assert seen() == [255, 255, 0, 255]


def test_a_removed_instance_lets_its_mesh_go(square):
    scene = Scene(Mesh(*square))
    mesh = weakref.ref(scene[0].mesh)
    assert mesh()
    scene[0].remove()
    assert not mesh()


def test_a_loop_of_frames_prepares_in_the_end_and_a_batch_at_once(ball, camera):
    scene = Scene(Mesh(*ball))
    first = render(scene, camera, "depth").depth
    assert not scene[0].mesh.prepared
    for _ in range(100):
        last = render(scene, camera, "depth").depth
    assert scene[0].mesh.prepared
    assert np.array_equal(first, last)

    scene = Scene(Mesh(*ball))
    render(scene, [camera] * 100, "depth", path="stream")
    assert not scene[0].mesh.prepared
    render(scene, [camera] * 100, "depth")
    assert scene[0].mesh.prepared


@pytest.mark.parametrize("prepared", [False, True])
def test_a_deformation_reaches_the_shape_and_the_normals(ball, camera, prepared):
    vertices, faces = ball
    scene = Scene(Mesh(vertices, faces))
    render(scene, camera, path="prepared" if prepared else "auto")
    vertices[:, 0] *= 0.5
    images, wanted = render(scene, camera), render(Mesh(vertices.copy(), faces), camera)
    assert np.array_equal(images.depth, wanted.depth)
    assert np.array_equal(images.color, wanted.color)
    for _ in range(100):
        render(scene, camera, "depth")
    assert not scene[0].mesh.prepared
    assert np.array_equal(render(scene, [camera] * 200, "depth").depth[0], wanted.depth)
    assert scene[0].mesh.prepared


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"path": "stream", "sun": (1, 1, 1)},
        {"path": "stream", "method": "raycast"},
        {"path": "prepared"},
        {"method": "priority"},
    ],
)
def test_an_edit_to_one_vertex_or_face_is_in_the_next_frame(ball, camera, options):
    vertices, faces = ball
    scene = Scene(Mesh(vertices, faces))
    right, top, front = vertices.argmax(axis=0)
    for array, row, value in (vertices, front, (0.5, 0.5, 2)), (faces, 1, (right, top, front)):
        before = render(scene, camera, **options | {"path": "prepared"})
        array[row] = value
        images = render(scene, camera, **options)
        wanted = render(Mesh(vertices.copy(), faces.copy()), camera, **options)
        assert not np.array_equal(wanted.color, before.color)
        assert np.array_equal(images.color, wanted.color)
        assert np.array_equal(images.depth, wanted.depth)


@pytest.mark.parametrize("triangles", [26, 70000])
@pytest.mark.parametrize("spare_columns", [0, 1])
def test_the_least_edit_is_noticed_in_any_row(triangles, spare_columns):
    source = ztile.generate("surface", triangles)
    vertices, faces = (
        np.pad(array, [(0, len(array) % 2), (0, spare_columns)])[:, :3]  # so that ^ 1 is in range
        for array in (source.vertices, source.faces.astype(np.uint16))
    )
    scene = Scene(Mesh(vertices, faces))
    for array in vertices.view(np.int32), faces:
        for row in {*range(0, len(array), max(1, len(array) // 4)), *range(-7, 7)}:
            scene.prepare()
            array[row, row % 3] ^= 1
            assert np.allclose(scene.bounds, Scene(source).bounds, atol=0.5)
            assert not scene[0].mesh.prepared


def test_an_edit_is_noticed_through_any_view(ball):
    vertices, faces = ball
    heights = vertices[:, 2]
    vertices.flags.writeable = False
    first = Mesh(vertices, faces)
    for height, mesh in enumerate([first, Mesh(first.vertices, faces.astype(int))], 8):
        scene = Scene(mesh)
        scene.prepare()
        heights[1] = height
        assert scene.bounds[1, 2] == height


def test_only_an_edit_costs_a_mesh_its_prepared_shape(ball, camera):
    table = np.hstack([ball[0], ball[0]])
    scene = Scene(Mesh(table[:, :3], ball[1]))
    scene.prepare()
    table[:, 3:] = 0
    render(scene, camera)
    assert scene[0].mesh.prepared


def test_a_constant_mesh_is_borrowed_and_not_read_again(ball, camera):
    vertices, faces = ball
    scene = Scene(Mesh(vertices, faces, constant=True))
    wanted = render(scene, camera, "depth", path="prepared").depth
    assert np.shares_memory(scene[0].mesh.vertices, vertices)
    vertices[:] = 0
    assert np.array_equal(render(scene, camera, "depth").depth, wanted)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))])
def test_a_scene_survives_pickling(data, square, ball, camera, shift, duplicate):
    scene = ztile.load(data / "lantern.obj")
    scene.add(Mesh(*square)).remove()
    scene.add(Mesh(*square), shift(0, 0, 3)).visible = False
    uvs = square[0][square[1], :2]
    scene.add(Mesh(*square, uvs=uvs, texture=np.eye(2)), shift(-2, 0, 0)).tint = "red"
    scene.add(Mesh(*square, face_colors=[(9, 9, 200), (0, 99, 0)]), shift(2, 0, -1))
    scene.add(Mesh(*ball), shift(0, -1, 0)).mesh.compute_normals(crease=0)
    scene.add(ztile.generate("thin", 50))
    scene.up_axis = "-X"
    outputs = ("color", "instances")
    before = render(scene, camera, outputs, lighting="world")
    after = duplicate(render(duplicate(scene), duplicate(camera), outputs, lighting="world"))
    assert np.array_equal(before.color, after.color)
    assert np.array_equal(before.instances, after.instances)


def test_a_cache_is_written_into_a_folder_and_used(data, tmp_path, camera):
    folder = tmp_path / "caches"
    assert ztile.write_cache(data / "knot.ply", folder).startswith(str(folder))
    cached = ztile.load(data / "knot.ply", cache=folder)
    assert cached[0].mesh.prepared
    wanted = render(ztile.load(data / "knot.ply"), camera)
    assert np.array_equal(render(cached, camera).color, wanted.color)


def test_a_missing_texture_is_a_warning(tmp_path):
    (tmp_path / "a.mtl").write_text("newmtl m\nmap_Kd absent.png\n")
    corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n"
    (tmp_path / "a.obj").write_text(f"mtllib a.mtl\nusemtl m\n{corners}f 1/1 2/1 3/1\n")
    with pytest.warns(UserWarning, match=r"absent\.png") as caught:
        assert ztile.load(tmp_path / "a.obj").triangle_count == 1
    assert caught[0].filename == __file__


def test_assimp_reads_the_other_formats(tmp_path):
    (tmp_path / "triangle.raw").write_text("0 0 0 1 0 0 0 1 0\n")
    assert ztile.load(tmp_path / "triangle.raw").triangle_count == 1


def test_drawings_give_their_lines_and_polygons(square):
    scene = Scene(Mesh(*square))
    camera = Camera.look_at((0, 0, 4), size=(40, 40), ortho=4)
    drawing = ztile.draw(scene, camera)
    (outline,) = drawing.visible
    assert {*map(tuple, outline)} == {(10, 10), (10, 30), (30, 10), (30, 30)}
    assert np.array_equal(outline[0], outline[-1])
    assert drawing.hidden == []
    assert "<svg" in drawing._repr_svg_()
    assert sorted(one.triangle for one in ztile.draw(scene, camera, "facets").polygons) == [0, 1]

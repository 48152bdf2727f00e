"""Arrays of every usual kind, tensors and trimesh's objects."""

import numpy as np
import pytest
from ztile import Camera, Mesh, Scene, render


def unaligned(array):
    moved = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    moved[...] = array
    return moved


def read_only(array):
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)


BORROWED = {
    "packed": lambda array: array,
    "columns": lambda array: np.hstack([array, array])[:, 3:],
    "every other row": lambda array: np.repeat(array, 2, axis=0)[::2],
    "read-only": read_only,
    "memoryview": memoryview,
}
COPIED = {
    "lists": np.ndarray.tolist,
    "64 bits": lambda array: array.astype(array.dtype.kind + "8"),
    "16 bits": lambda array: array.astype(array.dtype.kind + "2"),
    "big-endian": lambda array: array.astype(array.dtype.newbyteorder(">")),
    "by columns": np.asfortranarray,
    "backwards": lambda array: array[::-1].copy()[::-1],
    "unaligned": unaligned,
}


@pytest.mark.parametrize("form", BORROWED | COPIED)
def test_any_type_or_stride_draws_the_same(square, camera, form):
    convert = (BORROWED | COPIED)[form]
    vertices, faces = map(convert, square)
    mesh = Mesh(vertices, faces, normals=convert(square[0] + 2))
    wanted = render(Mesh(*square, normals=square[0] + 2), camera)
    assert np.array_equal(render(mesh, camera).color, wanted.color)
    assert np.shares_memory(mesh.vertices, vertices) == (form in BORROWED)
    assert np.shares_memory(mesh.faces, faces) == (form in BORROWED)


def test_short_indices_no_indices_and_no_triangles(square, camera):
    vertices, faces = square
    wanted = render(Mesh(vertices, faces), camera).depth
    for mesh in Mesh(vertices, faces.astype(np.uint16)), Mesh(vertices[faces.ravel()]):
        assert np.array_equal(render(mesh, camera).depth, wanted)
        assert np.array_equal(mesh.vertices[mesh.faces], vertices[faces])
    for mesh in Mesh(np.empty((0, 3))), Mesh(vertices[:3], np.empty((0, 3), int)):
        assert not render(mesh, camera, path="prepared").depth.any()


def test_broadcast_attributes(square, camera):
    colors = np.broadcast_to(np.array([1, 2, 3, 255], np.uint8), (4, 4))
    images = render(Mesh(*square, colors=colors), camera, "base_colors")
    assert images.base_colors[24, 32].tolist() == [1, 2, 3, 255]


class TestTensors:
    @pytest.fixture
    def torch(self):
        return pytest.importorskip("torch")

    def test_they_are_borrowed_and_written_into(self, torch, square, camera):
        vertices = torch.tensor(square[0], requires_grad=True)
        mesh = Mesh(vertices, torch.tensor(square[1], dtype=torch.int64))
        assert mesh.vertices.ctypes.data == vertices.data_ptr()
        scene, depth = Scene(), torch.zeros(48, 64)
        scene.add(mesh, torch.eye(4))
        images = render(scene, camera, ("ids", "barycentrics"), out={"depth": depth})
        assert depth[24, 32] == 4
        features = torch.ones(4, 5, dtype=torch.bfloat16)
        assert np.allclose(images.interpolate(features)[24, 32], 1)

    def test_one_that_moves_is_an_error(self, torch, square, camera):
        vertices = torch.tensor(square[0])
        scene = Scene(Mesh(vertices, square[1]))
        vertices.share_memory_()
        with pytest.raises(RuntimeError, match="has moved"):
            render(scene, camera)
        scene[0].remove()
        assert not render(scene, camera).depth.any()

    def test_an_edit_to_one_is_seen(self, torch, ball):
        vertices = torch.tensor(ball[0])
        scene = Scene(Mesh(vertices, ball[1]))
        scene.prepare()
        vertices.data[1, 2] = 9
        assert scene.bounds[1, 2] == 9

    def test_one_cannot_be_resized(self, torch, square, camera):
        vertices = torch.tensor(square[0])
        scene = Scene(Mesh(vertices, square[1]))
        for resize in vertices.resize_, vertices.storage().resize_:
            with pytest.raises(RuntimeError, match="not resizable"):
                resize(10**6)
        assert render(scene, camera).depth[24, 32] == 4

    def test_one_that_is_given_other_data_stays_readable(self, torch, square, camera):
        vertices, faces = map(torch.tensor, square)
        scene = Scene(Mesh(vertices, faces))
        vertices.data = torch.zeros(1000, 3)
        faces.set_(torch.zeros(1000, 3, dtype=torch.int32))
        assert render(scene, camera).depth[24, 32] == 4


class TestTrimesh:
    @pytest.fixture
    def trimesh(self):
        return pytest.importorskip("trimesh")

    def test_meshes_keep_their_colours(self, trimesh, camera):
        box = trimesh.creation.box()
        assert render(Mesh(box.vertices, box.faces), camera).depth[24, 32] == pytest.approx(3.5)
        for kind in "face_colors", "vertex_colors":
            setattr(box.visual, kind, (200, 10, 30, 255))
            scene = Scene()
            scene.add(box)
            seen = render(scene, camera, "base_colors").base_colors[24, 32]
            assert seen.tolist() == [200, 10, 30, 255]

    @pytest.mark.parametrize("gltf", [False, True])
    def test_a_texture_is_the_right_way_up(self, trimesh, square, gltf):
        pixels = np.repeat(np.array([[[255, 0, 0]], [[0, 0, 255]]], np.uint8), 16, axis=0)
        image = pytest.importorskip("PIL.Image").fromarray(pixels)
        material = trimesh.visual.material.PBRMaterial(baseColorTexture=image) if gltf else None
        uvs = square[0][:, :2] / 2 + 0.5
        visual = trimesh.visual.TextureVisuals(uvs, material, image)
        camera = Camera.look_at((0, 0, 4), size=(32, 32), ortho=2)
        colors = render(trimesh.Trimesh(*square, visual=visual), camera, "base_colors").base_colors
        assert colors[[8, 24], 16, :3].tolist() == [[255, 0, 0], [0, 0, 255]]

    def test_a_scene_keeps_its_placements_and_shares_its_meshes(self, trimesh, shift):
        source = trimesh.Scene()
        source.add_geometry(trimesh.creation.box(), geom_name="box", transform=shift(3, 0, 0))
        source.graph.update("again", matrix=shift(0, 5, 0), geometry="box")
        scene = Scene(source)
        assert np.array_equal(scene.bounds, source.bounds)
        assert scene[0].mesh is scene[1].mesh

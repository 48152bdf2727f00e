"""Outputs, batches and the options of a frame."""

import io
import pickle

import numpy as np
import pytest
import ztile
from ztile import Camera, Material, Mesh, Scene, Texture, render

GEOMETRY = ("depth", "ids", "instances", "barycentrics", "positions")


def test_only_what_was_asked_for_is_there(knot, camera):
    images = render(knot, camera, outputs=("depth", "ids", "barycentrics", "sample_keys"))
    assert (images.depth.shape, images.depth.dtype) == ((48, 64), np.float32)
    assert (images.ids[0, 0], images.ids.dtype) == (-1, np.int32)
    assert images.barycentrics.shape == (48, 64, 3)
    assert images.sample_keys.shape == (48, 64, 1)
    with pytest.raises(AttributeError, match="add 'color' to render's outputs"):
        _ = images.color


@pytest.mark.parametrize("count", [1, 5])
def test_a_batch_equals_its_views(knot, count):
    cameras = Camera.orbit(knot, count, size=(50, 40))
    batch = render(knot, iter(cameras))
    assert batch.depth.shape == (count, 40, 50)
    for view, camera in zip(batch, cameras, strict=True):
        assert np.array_equal(view.color, render(knot, camera).color)


def test_images_keep_their_pixels_while_memory_is_recycled(knot):
    cameras = Camera.orbit(knot, 40, size=(50, 40))
    kept = [render(knot, camera).depth[10:] for camera in cameras]
    assert np.array_equal(kept, render(knot, cameras).depth[:, 10:])


def test_no_setting_of_the_renderer_changes_a_byte(knot, camera):
    wanted = render(knot, camera).color
    settings = [{"isa": isa} for isa in ztile.available_isas()]
    settings += [{"threads": 1}, {"threads": 3}, {"tile_size": 16}, {"hiz": False}]
    settings += [{"bin_budget": 4096}, {"path": "stream"}, {"path": "prepared"}]
    for setting in settings:
        assert np.array_equal(render(knot, camera, **setting).color, wanted), setting


@pytest.mark.parametrize("method", ["backface", "painter", "raycast", "priority"])
def test_every_method_draws_a_convex_solid_alike(data, method):
    scene = ztile.load(data / "convex.obj")
    camera = Camera.fit(scene, size=(80, 60))
    differing = render(scene, camera, "ids", method=method).ids != render(scene, camera, "ids").ids
    assert differing.mean() < 0.01


def test_results_go_into_the_callers_arrays_of_any_stride(knot, camera):
    wanted = render(knot, camera, ("depth", "ids", "color"))
    sheet = np.full((50, 70), 7, np.float32)
    out = {
        "depth": sheet[1:49, 2:66],
        "ids": np.empty((48, 64), np.int32)[::-1],
        "color": np.empty((4, 48, 64), np.uint8).transpose(1, 2, 0),
    }
    images = render(knot, camera, out=out)
    for name, array in out.items():
        assert getattr(images, name) is array
        assert np.array_equal(array, getattr(wanted, name))
    assert (sheet[:, 66:] == 7).all()
    assert render(Scene(), camera, out=wanted).depth is wanted.depth
    assert not wanted.depth.any()


def test_opengl_matrices_give_the_same_view(camera, shift):
    focal = 1 / np.tan(np.radians(22.5))
    projection = [[focal * 0.75, 0, 0, 0], [0, focal, 0, 0], [0, 0, -1, -0.2], [0, 0, -1, 0]]
    made = Camera.opengl(shift(0, 0, -4), projection, size=(64, 48))
    assert np.allclose(made.K, camera.K)
    assert np.allclose(made.world_to_camera, camera.world_to_camera)


def test_a_fisheye_bends_as_opencv_says():
    wall = Mesh(np.array([[-99, -99, 1], [99, -99, 1], [0, 99, 1]]))
    K = [[20, 0, 32], [0, 20, 24], [0, 0, 1]]
    lens = Camera.opencv(K, np.eye(4), (64, 48), distortion=(0, 0, 0.1, 0), fisheye=True)
    angle = np.arctan(render(wall, lens, "positions").positions[24, 52, 0])
    assert angle * (1 + 0.1 * angle**6) == pytest.approx(1, abs=1e-3)


class TestInterpolation:
    @pytest.mark.parametrize("views", [None, 3])
    def test_at_each_rate(self, knot, camera, views):
        mesh = knot[0].mesh
        images = render(
            knot, Camera.orbit(knot, views, size=(40, 30)) if views else camera, GEOMETRY
        )
        assert np.allclose(images.interpolate(mesh.vertices), images.positions, atol=1e-5)
        by_corner = mesh.vertices[mesh.faces].astype(float)
        assert np.allclose(images.interpolate(by_corner), images.positions, atol=1e-5)
        numbers = images.interpolate(np.arange(mesh.triangle_count), background=-1)
        assert np.array_equal(numbers, images.ids)
        out = np.empty((*images.ids.shape, 40), np.float32)
        assert images.interpolate(np.ones((mesh.vertex_count, 40)), out=out) is out
        assert np.allclose(out[..., 39], images.ids >= 0)

    def test_with_several_meshes(self, square, knot, camera, shift):
        wall = knot.add(Mesh(*square), shift(0, 0, -2))
        images = render(knot, camera, GEOMETRY)
        with pytest.raises(ValueError, match="2 meshes are in view"):
            images.interpolate(np.ones(4))
        ones = np.ones(knot[0].mesh.vertex_count)
        both = images.interpolate({knot[0].mesh: ones, wall: [2, 2, 2, 2]})
        assert np.allclose(both, images.instances + 1)
        knot[0].visible = False
        alone = render(knot, camera, GEOMETRY)
        wall.remove()
        assert np.allclose(alone.interpolate(np.ones(4)), alone.instances == 1)
        assert np.allclose(images.interpolate({1: np.ones(4)}), images.instances == 1)


def test_textures_and_materials_from_arrays(square):
    camera = Camera.look_at((0, 0, 4), size=(2, 2), ortho=2)
    pixels = np.array([[[255, 0, 0, 255], [0, 255, 0, 255]], [[0, 0, 255, 255], [9, 9, 9, 0]]])
    uvs = square[0][:, :2] * (0.5, -0.5) + 0.5
    material = Material(texture=Texture(pixels, "clamp", "nearest"), alpha_mode="cutout")
    images = render(Mesh(*square, uvs=uvs, material=material), camera, ("base_colors", "ids"))
    assert np.array_equal(images.base_colors.reshape(4, 4)[:3], pixels.reshape(4, 4)[:3])
    assert images.ids[1, 1] == -1

    materials = [Material((1, 0, 0), unlit=True), Material((0, 0, 0), emission=(0, 1, 0))]
    mesh = Mesh(*square, material=materials, face_materials=[0, 1])
    color = render(mesh, camera, samples=1, ambient_occlusion=False).color
    assert color[1, 1].tolist() == [255, 0, 0, 255]
    assert color[0, 0, 1] == 255


def test_a_shader_takes_the_place_of_the_lights(knot):
    camera = Camera.fit(knot, size=(300, 200))

    def shader(fragments):
        return fragments.normals > 0

    images = render(knot, camera, ("color", "normals", "ids"), shader=shader, samples=1)
    seen = images.ids >= 0
    assert np.array_equal(images.color[seen, :3] == 255, images.normals[seen] > 0)


def test_occlusion_queries(square, camera):
    boxes = [[(-0.1, -0.1, z), (0.1, 0.1, z + 0.1)] for z in (-2, 1)]
    assert render(Mesh(*square), camera, (), boxes=boxes).boxes.tolist() == [False, True]
    behind = Camera.look_at((0, 0, -4), size=(64, 48))
    answers = render(Mesh(*square), [camera, behind], (), boxes=boxes).boxes
    assert answers.tolist() == [[False, True], [True, False]]


def test_an_empty_view_is_explained(knot):
    images = render(knot, Camera.look_at((0, 0, 4), (0, 0, 9), (8, 8)))
    assert "behind" in ztile.explain_empty_view(knot, images)


def test_notebooks_get_pictures(knot, camera):
    open_image = pytest.importorskip("PIL.Image").open
    images = render(knot, camera)
    assert np.array_equal(open_image(io.BytesIO(images._repr_png_())), images.color[..., :3])
    sheet = render(knot, [camera] * 5, "depth")._repr_png_()
    assert open_image(io.BytesIO(sheet)).size == (3 * 64, 2 * 48)
    assert render(knot, camera, "uvs")._repr_png_() is None


def test_depth_is_saved_in_steps(tmp_path):
    open_image = pytest.importorskip("PIL.Image").open
    ztile.save_image(tmp_path / "depth.png", [[0, 1.5]], depth_scale=100)
    assert np.array(open_image(tmp_path / "depth.png")).tolist() == [[0, 150]]


def test_a_draft_is_smaller_and_both_are_known_as_ztiles(knot, data, tmp_path):
    picture = render(knot, Camera.fit(knot, size=(320, 240)), "normals").picture()
    full, draft = tmp_path / "full.jpg", tmp_path / "draft.jpg"
    ztile.save_image(full, picture)
    ztile.save_image(draft, picture, draft=True)
    assert draft.stat().st_size < full.stat().st_size
    files = full, draft, data / "knot.ply"
    assert [ztile.written_by_ztile(path) for path in files] == [True, True, False]


def test_a_materials_terms_may_have_uvs_of_their_own(square, camera):
    glowing = Material((0, 0, 0), emission=Texture([[(255, 0, 0), (0, 0, 255)]], filter="nearest"))
    left, right = np.full((4, 2), 0.25), np.full((4, 2), 0.75)
    mesh = Mesh(*square, uvs=left, term_uvs=right, material=glowing)
    for one in mesh, pickle.loads(pickle.dumps(mesh)):
        red, _, blue, _ = render(one, camera).color[24, 32]
        assert red < 100 < blue

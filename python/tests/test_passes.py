"""Passes over finished images."""

import numpy as np
import pytest
import ztile
from ztile import Camera, Material, Mesh, Scene, render

IDENTITY = ("depth", "ids", "instances")


@pytest.fixture(params=["one view", "a batch"])
def cameras(request, knot):
    orbit = Camera.orbit(knot, 3, size=(96, 64))
    return orbit[0] if request.param == "one view" else orbit


@pytest.mark.parametrize("edges", [False, True])
@pytest.mark.parametrize("ambient_occlusion", [False, True])
def test_effects_applied_afterwards_equal_the_frames_own(knot, cameras, ambient_occlusion, edges):
    effects = {"ambient_occlusion": ambient_occlusion, "edges": edges}
    plain = render(knot, cameras, ("color", "depth", "normals"), ambient_occlusion=False)
    picture = ztile.apply_effects(plain, **effects)
    assert np.array_equal(picture, render(knot, cameras, **effects).color)
    assert np.array_equal(picture, plain.color) == (not ambient_occlusion and not edges)


def test_effects_see_through_glass_if_they_are_given_the_scene(ball, square, camera, shift):
    scene = Scene(Mesh(*ball))
    scene.add(Mesh(*square, material=Material(transmission=1)), shift(0, 0, 1.5))
    plain = render(scene, camera, ("color", "depth", "normals"), ambient_occlusion=False)
    wanted = render(scene, camera, edges=True).color
    assert np.array_equal(ztile.apply_effects(plain, scene, edges=True), wanted)
    assert not np.array_equal(ztile.apply_effects(plain, edges=True), wanted)


def test_composited_samples_resolve_to_the_whole_scenes_picture(ball, square, camera):
    meshes, outputs = (Mesh(*ball), Mesh(*square)), ("sample_colors", "sample_keys")
    first, second = (render(mesh, [camera] * 2, outputs, samples=8) for mesh in meshes)
    nearer = (second.sample_keys > first.sample_keys)[..., None]
    first.sample_colors = np.where(nearer, second.sample_colors, first.sample_colors)
    wanted = render(Scene(*meshes), [camera] * 2, samples=8, ambient_occlusion=False)
    assert np.array_equal(ztile.resolve_samples(first), wanted.color)


def test_a_comparison_finds_the_pixels_that_disagree(knot, cameras):
    images = render(knot, cameras, IDENTITY)
    rays = render(knot, cameras, IDENTITY, method="raycast")
    assert not ztile.compare_images(knot, images, rays).any()
    theirs = {"depth": images.depth.astype(float), "ids": images.ids.astype(int)}
    theirs["instances"] = images.instances
    theirs["depth"][..., 1, 2], theirs["ids"][..., 1, 2] = 5, 10**9
    wanted = np.zeros(images.depth.shape, bool)
    wanted[..., 1, 2] = True
    assert np.array_equal(ztile.compare_images(knot, images, theirs), wanted)


def test_clusters_tint_the_model_and_not_the_background(knot, cameras):
    images = render(knot, cameras, ("color", "ids", "instances"))
    changed = (ztile.tint_clusters(knot, images) != images.color).any(axis=-1)
    assert np.array_equal(changed, images.ids >= 0)


def test_images_are_empty_only_if_every_view_is(knot, camera):
    away = Camera.look_at((0, 0, 40), (0, 0, 80), camera.size)
    assert ztile.is_empty(render(knot, away))
    assert not ztile.is_empty(render(knot, [away, camera]))


def test_an_unlit_image_gets_no_occlusion_by_default(knot, camera):
    images = render(knot, camera, lighting="none")
    assert np.array_equal(ztile.apply_effects(images), images.color)
    assert not np.array_equal(ztile.apply_effects(images, ambient_occlusion=True), images.color)


def test_the_empty_view_of_a_list_is_the_one_explained(knot):
    cameras = [ztile.Camera.look_at((0, 0, 9), (0, 0, z), size=(32, 24)) for z in (0, 99)]
    assert "behind" in ztile.explain_empty_view(knot, render(knot, cameras, "depth"))

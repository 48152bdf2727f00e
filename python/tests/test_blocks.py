"""Prepared shapes and textures as bytes, and textures that share their texels."""

import pickle

import numpy as np
import pytest
from ztile import Mesh, Scene, Texture, blocks, render

PIXELS = np.random.default_rng(1).integers(0, 256, (8, 16, 3))


@pytest.fixture
def look(square, camera):
    """How a texture looks on a square, which its uvs overrun."""
    return lambda texture: (
        render(Mesh(*square, uvs=square[0][:, :2], texture=texture), camera).color
    )


def test_an_assembled_mesh_is_prepared_and_draws_the_same(ball, camera):
    source = Mesh(*ball)
    shape = pickle.loads(pickle.dumps(blocks.mesh_shape(source)))
    mesh = blocks.assemble_mesh(shape, *ball)
    assert np.array_equal(render(mesh, camera).color, render(source, camera).color)
    assert mesh.prepared_bytes == source.prepared_bytes == len(shape.data) > 0
    mesh.unprepare()
    assert not mesh.prepared


def test_an_edit_to_an_assembled_mesh_is_seen(ball):
    mesh = blocks.assemble_mesh(blocks.mesh_shape(Mesh(*ball)), *ball)
    ball[0][1, 2] = 9
    assert Scene(mesh).bounds[1, 2] == 9


def test_a_block_that_does_not_suit_is_refused(ball, square):
    shape = blocks.mesh_shape(Mesh(*ball))
    with pytest.raises(ValueError, match="layout"):
        blocks.assemble_mesh(shape._replace(layout=blocks.LAYOUT + 1), *ball)
    with pytest.raises(ValueError, match="shape"):
        blocks.assemble_mesh(shape, *square)
    parts = blocks.take_texture_apart(Texture(PIXELS))
    with pytest.raises(ValueError, match="texels"):
        blocks.assemble_texture(parts._replace(texels=shape))


def test_an_assembled_texture_looks_the_same(look):
    source = Texture(PIXELS, ("mirror", "clamp"), "nearest")
    parts = blocks.take_texture_apart(source)
    assert 4 * 16 * 8 < len(parts.texels.data) <= Texture.bytes_for((16, 8))
    texture = blocks.assemble_texture(parts)
    for one in texture, pickle.loads(pickle.dumps(texture)):
        assert np.array_equal(look(one), look(source))


def test_shared_texels_are_sampled_in_their_own_way(look):
    source = Texture(PIXELS)
    before, shared = look(source), source.with_sampling("mirror", "nearest")
    for one in shared, pickle.loads(pickle.dumps(shared)):
        assert np.array_equal(look(one), look(Texture(PIXELS, "mirror", "nearest")))
    assert np.array_equal(look(source), before)
    assert not np.array_equal(look(shared), before)

"""The functions on points, segments and facets."""

import numpy as np
import pytest
from ztile import Camera, geometry

SQUARE = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
TILTED = np.array([[-1, -1, -1], [1, -1, 1], [1, 1, 1], [-1, 1, -1]])
HORSESHOE = [(x, y, 0) for x, y in [(0, 0), (3, 0), (3, 2), (2, 2), (2, 1), (1, 1), (1, 2), (0, 2)]]
ALONG_X = [(0, 0, 0), (4, 0, 0)]
FARTHER = np.array([0, 0, 1])


def test_a_normal_is_twice_the_area():
    assert geometry.facet_normal(SQUARE).tolist() == [0, 0, 8]


def test_projection_gives_pixels_and_inverse_depth(shift):
    camera = Camera.opencv([[10, 0, 19.5], [0, 10, 14.5], [0, 0, 1]], shift(0, 0, 2), (40, 30))
    assert geometry.project_point(camera, (1, -1, 2)).tolist() == [25, 10, -0.5]
    assert geometry.project_facet(camera, SQUARE)[1].tolist() == [25, 10, -0.5]
    assert geometry.project_facet(camera, SQUARE - 3 * FARTHER) is None


@pytest.mark.parametrize(
    ("other", "as_lines", "as_segments"),
    [
        ([(1, -1, 9), (1, 1, 9)], ("across", 0.25), ("across", (0.25, 0.25))),
        ([(8, -1, 0), (8, 1, 0)], ("across", 2), ("nowhere", None)),
        ([(2, 0, 0), (9, 0, 0)], ("along", None), ("along", (0.5, 1))),
        ([(0, 1, 0), (1, 1, 0)], ("nowhere", None), ("nowhere", None)),
    ],
)
def test_lines_and_segments_meet(other, as_lines, as_segments):
    assert geometry.intersect_lines(ALONG_X, other) == as_lines
    assert geometry.intersect_segments(ALONG_X, other) == as_segments


def test_a_line_meets_a_plane():
    assert geometry.intersect_line_plane([(5, 5, 1), (5, 5, -3)], SQUARE) == ("across", 0.25)
    assert geometry.intersect_line_plane(ALONG_X, SQUARE) == ("along", None)


def test_a_concave_facet_shares_several_segments():
    wall = [(-1, 1.5, -1), (4, 1.5, -1), (4, 1.5, 1), (-1, 1.5, 1)]
    meeting, segments = geometry.intersect_facets(HORSESHOE, wall)
    assert (meeting, segments.shape) == ("across", (2, 2, 3))
    assert sorted(segments[..., 0].ravel()) == pytest.approx([0, 1, 2, 3])
    for other, wanted in (SQUARE + FARTHER, "nowhere"), (HORSESHOE, "along"):
        meeting, segments = geometry.intersect_facets(SQUARE, other)
        assert (meeting, segments.shape) == (wanted, (0, 2, 3))


@pytest.mark.parametrize("by", ["crossings", "angles"])
def test_containment(by):
    found = [geometry.containment(HORSESHOE, (1.5, y, 7), by) for y in (0.5, 1, 1.5)]
    assert found == ["inside", "on_outline", "outside"]


def test_the_depth_test_and_its_tolerances():
    near = SQUARE + FARTHER
    assert geometry.facet_hides(near, (0, 0, 1.01))
    assert not geometry.facet_hides(near, (0, 0, 1.01), relative_depth=0.1)
    assert not geometry.facet_hides(near, (0, 0, 0.5))
    beside = np.add(near, (1.99, 0, 0))
    found = [geometry.compare_facets(SQUARE, one) for one in (beside, -near, SQUARE, TILTED)]
    assert found == ["first_in_front", "second_in_front", "level", "crossing"]
    assert geometry.compare_facets(SQUARE, beside, pixels=0.1) == "disjoint"


def test_a_facet_is_split_at_a_plane():
    before, behind = geometry.split_facet(TILTED, SQUARE)
    assert sorted(before[:, 2]) == [-1, -1, 0, 0]
    assert sorted(behind[:, 2]) == [0, 0, 1, 1]
    assert [len(part) for part in geometry.split_facet(SQUARE + FARTHER, SQUARE)] == [0, 4]


def test_the_visibility_test():
    words = ["viewer", "edge_on", "away"]
    assert [geometry.normal_facing((1, 0, z), (0, 0, 1)) for z in (-1, 0, 1)] == words
    assert [geometry.facet_facing(SQUARE, (1, 0, z)) for z in (1, 0, -1)] == words
    assert geometry.facet_facing(SQUARE, (0, 0, -1), orthographic=True) == "viewer"

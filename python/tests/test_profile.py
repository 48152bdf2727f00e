"""Measurements of frames, scenes and the machine."""

import numpy as np
import pytest
import ztile
from ztile import Camera, Mesh, render


def test_counters_and_stage_times(knot, camera):
    profile = render(knot, camera, "depth", profile=True, path="stream").profile
    assert profile.counters["triangles"] == knot.triangle_count
    assert profile.stage_ms["bin"] > 0
    assert next(iter(profile.funnel.values())) == knot.triangle_count
    assert len(render(knot, [camera] * 3, profile=True).profile) == 3


def test_each_view_of_a_batch_keeps_its_own_events(knot, camera):
    away = Camera.look_at((0, 0, 40), (0, 0, 80), camera.size)
    images = render(knot, [camera, away], "depth", profile=True, threads=1, isa="scalar")
    for profile, sees in zip(images.profile, (True, False), strict=True):
        assert (profile.isa, profile.threads) == ("scalar", 1)
        assert any(event.fragments for event in profile.events) == sees
        assert all(event.stage in profile.stage_ms for event in profile.events)
        assert all(0 <= event.begin_ms <= event.end_ms for event in profile.events)
        assert profile.costs == profile.cpu_counters == {}


def test_stages_are_held_against_the_machines_limits(knot, camera):
    limits = ztile.measure_limits(isa="scalar", threads=1, rounds=1)
    assert limits[:3] == ("scalar", 1, 1)
    assert min(limits[3:]) > 0
    ample = limits._replace(read_bytes_per_second=1e15, vector_operations_per_second=1e18)
    profile = render(knot, camera, "depth", path="stream", limits=ample).profile
    assert profile.costs.keys() == profile.stage_ms.keys()
    cost = profile.costs["bin"]
    assert (cost.unit, cost.units) == ("triangle", knot.triangle_count)
    assert cost.unit_ns * cost.units == pytest.approx(1e6 * profile.stage_ms["bin"])
    assert 0 < cost.least_ms < profile.stage_ms["bin"]


@pytest.mark.parametrize("views", [1, 3])
def test_the_cpus_counters_are_read_or_the_refusal_is_explained(knot, camera, views):
    try:
        answer = render(knot, [camera] * views, cpu_counters=True, threads=1).profile[-1]
    except NotImplementedError as refusal:
        answer = str(refusal)
    if isinstance(answer, str):
        assert "perf_event_open refused" in answer
    else:
        assert answer.cpu_counters["shade"]["instructions"] > 0
    assert not render(knot, camera, profile=True, threads=1).profile.cpu_counters


def test_triangle_sizes_are_a_histogram_of_areas(square):
    camera = Camera.look_at((0, 0, 4), size=(40, 40), ortho=4)
    sizes = ztile.measure_triangle_sizes(Mesh(*square), camera)
    assert np.array_equal(sizes.counts, np.histogram([200, 200], sizes.areas)[0])
    assert sizes.step == 1

"""Measurements of frames, scenes and the machine. docs/profiling.md explains them."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._arguments import Array, count
from ._calls import interruptibly
from ._camera import Camera, one_camera
from ._renderer import ISAS, Isa
from ._scene import Scene, as_scene


class Event(NamedTuple):
    """One stretch of work on one thread, timed from the frame's start."""

    stage: str
    thread: int
    begin_ms: float
    end_ms: float
    tile: tuple[int, int, int, int]
    """x, y, width and height. The width is 0 for work on no tile."""
    triangles: int
    fragments: int


class StageCost(NamedTuple):
    """A stage's time, beside an estimate of the work that it cannot do without."""

    unit: str
    """An instance, triangle, cluster or sample."""
    units: int
    unit_ns: float
    read_bytes: float
    written_bytes: float
    lane_operations: float
    ceiling: str | None
    """The limit under which that work takes longest, of those that the stage did not beat."""
    least_ms: float
    """How long that is, summed over the threads."""


class Profile(NamedTuple):
    """What a frame did."""

    counters: dict[str, int]
    stage_ms: dict[str, float]
    """Summed over the threads."""
    cpu_counters: dict[str, dict[str, int]]
    """For each stage, if they were asked for and every thread had them for the whole frame."""
    costs: dict[str, StageCost]
    """For each stage, if `render` was given limits."""
    funnel: dict[str, int]
    """What became of the rasterizer's triangles, from those submitted to those visible."""
    events: list[Event]
    """By thread, then by time."""
    frame_ms: float
    memory_bytes: int
    method_bytes: int
    """The method's own storage at its peak."""
    tile_size: int
    isa: str
    threads: int


def make_profile(described: tuple[Any, ...]) -> Profile:
    counters, stages, funnel, events, *rest = described
    return Profile(
        dict(counters),
        {name: elapsed_ms for name, elapsed_ms, _, _ in stages},
        {name: dict(cpu_counters) for name, _, cpu_counters, _ in stages if cpu_counters},
        {name: StageCost(*cost) for name, _, _, cost in stages if cost},
        dict(funnel),
        [Event(*event) for event in events],
        *rest,
    )


class Limits(NamedTuple):
    """What the machine can do. The rates are those of all the threads together."""

    isa: str
    threads: int
    lanes: int
    read_bytes_per_second: float
    write_bytes_per_second: float
    vector_operations_per_second: float
    """Float multiplications and additions, not fused."""
    probe_bytes: int
    """How much memory was read and written."""
    memory_bytes: int
    """The most that the machine, its control group and ulimit allow."""


def describe_limits(limits: Limits) -> tuple[Any, ...]:
    if not isinstance(limits, Limits):
        raise TypeError(f"limits come from measure_limits, and cannot be {type(limits).__name__}")
    return (ISAS[limits.isa], *limits[1:])


def measure_limits(
    *, isa: Isa = "auto", threads: int | None = None, rounds: int | None = None
) -> Limits:
    """Times three small loops, which takes a fraction of a second and 64 to 512 MiB.

    Each rate is the best of so many `rounds`, by default 5.
    """
    measured = interruptibly(
        lambda threads: _core.measure_limits(ISAS[isa], threads, count(rounds, "rounds")),
        count(threads, "threads"),
    )
    return Limits(*measured)


class TriangleSizes(NamedTuple):
    """A histogram of areas on screen."""

    counts: Array
    areas: Array
    """The bins' bounds in pixels. The first and last bins also hold all that lies beyond them."""
    step: int
    """One triangle in so many was measured. It is 1 up to two million triangles."""


def measure_triangle_sizes(scene: Scene, camera: Camera) -> TriangleSizes:
    """The projected areas of the triangles whose boxes meet the image, hidden or not.

    It leaves out those that the near or far plane cuts, and ignores lens distortion.
    """
    scene = as_scene(scene)
    scene._refresh()
    memory, least_power, step = _core.measure_triangle_sizes(scene, one_camera(camera))
    counts = np.frombuffer(memory, np.int64).copy()
    return TriangleSizes(counts, 2.0 ** (least_power + np.arange(len(counts) + 1)), step)

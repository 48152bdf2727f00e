"""Models from files and generators, and their caches."""

from __future__ import annotations

import os
import weakref
from collections.abc import Iterable
from typing import Any, Literal, TypedDict, Unpack, get_args

from . import _core
from ._arguments import UP_AXES, Choices, Path, count, positive
from ._calls import input_path, interruptibly, pass_on_warnings
from ._mesh import Mesh

Workload = Literal["surface", "terrain", "random", "thin", "layers-near-first", "layers-far-first"]

_WORKLOADS = Choices("workload", *get_args(Workload))


def describe_loading(
    appearance: bool, assets: Iterable[Path], texture_memory: int | None, cache: bool | Path
) -> tuple[Any, ...]:
    """The paths are absolute, so that a worker with another working directory finds them."""
    folders = [assets] if isinstance(assets, str | bytes | os.PathLike) else assets
    return (
        appearance,
        tuple(os.path.abspath(os.fsencode(folder)) for folder in folders),
        count(texture_memory, "texture_memory"),
        cache is not False,
        None if isinstance(cache, bool) else os.path.abspath(os.fsencode(cache)),
    )


class Model:
    """Owns the memory of its meshes. It is pickled as the way to load or generate it again."""

    def __init__(
        self, path: bytes | None, options: tuple[Any, ...], threads: int | None = None
    ) -> None:
        def make(threads: int) -> tuple[tuple[object, int, int, float], bytes]:
            if path is None:
                return _core.generate_model(options, threads), b""
            return _core.load_model(path, options, threads)

        made, self.warnings = interruptibly(make, count(threads, "threads"))
        self.handle, self.mesh_count, up_axis, self.unit_millimetres = made
        self.up_axis: Any = list(UP_AXES)[up_axis]
        self._source = (path and os.path.abspath(path), options)
        # The library's mesh must have only one Mesh, since that is what threads claim.
        self._meshes: weakref.WeakValueDictionary[int, Mesh] = weakref.WeakValueDictionary()

    def mesh(self, number: int) -> Mesh:
        mesh = Mesh.__new__(Mesh)
        mesh._adopt(self.handle, number)
        mesh._borrowed = {}
        mesh._recipe = (Model.mesh, (self, number))
        return self._meshes.setdefault(number, mesh)

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, self._source


class Generating(TypedDict, total=False):
    """The options of `generate` and `generate_file`."""

    seed: int
    size: float | None
    layers: int | None
    shuffle: bool


def _describe_workload(
    workload: Workload,
    triangles: int,
    *,
    seed: int = 0,
    size: float | None = None,
    layers: int | None = None,
    shuffle: bool = False,
) -> tuple[Any, ...]:
    amounts = (count(triangles, "triangles"), count(seed, "seed"), positive(size, "size"))
    return (_WORKLOADS[workload], *amounts, count(layers, "layers"), shuffle)


def generate(workload: Workload, triangles: int, **options: Unpack[Generating]) -> Mesh:
    """A mesh about the origin, as `ztile generate` makes it.

    The options are the `seed`, a random or thin triangle's `size`, the number of `layers`, and
    whether to `shuffle` the triangles.
    """
    return Model(None, _describe_workload(workload, triangles, **options)).mesh(0)


def generate_file(
    path: Path, workload: Workload, triangles: int, **options: Unpack[Generating]
) -> None:
    """Writes the mesh of `generate` as binary PLY, in a few megabytes whatever its size."""
    described = _describe_workload(workload, triangles, **options)
    interruptibly(lambda threads: _core.generate_file(os.fsencode(path), described, threads))


def write_cache(
    path: Path,
    folder: Path | None = None,
    *,
    memory: int | None = None,
    assets: Iterable[Path] = (),
    texture_memory: int | None = None,
    threads: int | None = None,
) -> str:
    """Prepares a model into a cache, as `ztile prepare` does, and returns the cache's path.

    It goes beside the model, or into `folder`. Past `memory` bytes the work is done on disk.
    `load(path, cache=True)` or `load(path, cache=folder)` then opens the model at once.
    """
    model = input_path(path)
    loading = describe_loading(True, assets, texture_memory, True if folder is None else folder)
    if folder is not None:
        os.makedirs(folder, exist_ok=True)
    written, log = interruptibly(
        lambda threads: _core.write_cache(model, loading, threads, count(memory, "memory")),
        count(threads, "threads"),
    )
    pass_on_warnings(log)
    return written

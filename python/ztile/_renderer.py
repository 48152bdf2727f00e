"""The library's renderers, which each thread keeps warm for itself."""

from __future__ import annotations

import threading
from typing import Literal

from . import _core
from ._arguments import Choices

Isa = Literal["auto", "scalar", "sse4", "avx2", "avx512", "neon"]
Settings = tuple[int, int, int, bool, int]  # as zt_renderer_desc

ISAS = Choices("isa", "auto", "scalar", "sse4", "avx2", "avx512", "neon")
_MOST_KEPT = 4


class _Renderers(threading.local):
    def __init__(self) -> None:
        self.kept: dict[tuple[Settings, int], object] = {}


_renderers = _Renderers()


def renderer_for(settings: Settings) -> object:
    kept = _renderers.kept
    # The default can change, as it does in the workers of PyTorch's DataLoader.
    key = (settings, _core.default_threads())
    renderer = kept.get(key)
    if renderer is None:
        renderer = kept[key] = _core.make_renderer(settings)
        if len(kept) > _MOST_KEPT:
            del kept[next(iter(kept))]
    return renderer


def available_isas() -> list[str]:
    """The instruction sets that this CPU can draw with. All give the same bytes."""
    return [name for name, number in ISAS.items() if number and _core.is_isa_available(number)]


def default_threads() -> int:
    """One for each core that the process may use, unless OpenMP has been told otherwise."""
    return _core.default_threads()

"""Long calls that the library cannot cancel, and what calls with files have in common."""

from __future__ import annotations

import os
import sys
import threading
import warnings
from collections.abc import Callable
from typing import TypeVar

from . import _core
from ._arguments import Path

Result = TypeVar("Result")


def interruptibly(call: Callable[[int], Result], threads: int | None = None) -> Result:
    """Makes `call(threads)` on another thread, so that this one can raise KeyboardInterrupt.

    A call that is abandoned runs to its end, and holds on to all that it uses until then.
    """
    threads = threads or _core.default_threads()  # which OpenMP keeps for each thread
    if threading.current_thread() is not threading.main_thread() or _core.is_in_a_call():
        return call(threads)
    results: list[Result] = []
    errors: list[BaseException] = []

    def run() -> None:
        try:
            results.append(call(threads))
        except BaseException as error:
            errors.append(error)

    worker = threading.Thread(target=run, name="ztile", daemon=True)
    worker.start()
    while worker.is_alive():
        worker.join(0.05)  # a signal that went to another thread does not end the wait
    if errors:
        raise errors.pop()
    return results[0]


def input_path(path: Path) -> bytes:
    """Raises the OSError that Python's users expect, such as FileNotFoundError."""
    os.stat(path)
    return os.fsencode(path)


def pass_on_warnings(log: bytes) -> None:
    """Warns at the user's own line."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    for message in log.split(b"\0")[:-1]:
        warnings.warn(message.decode(errors="replace"), stacklevel=level)

"""Scenes and helpers that the tests share."""

import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
import ztile

ROOT = Path(__file__).parents[2]


@pytest.fixture
def data():
    return ROOT / "data"


@pytest.fixture
def knot(data):
    return ztile.load(data / "knot.ply")


@pytest.fixture
def square():
    """The vertices and faces of a square of side 2 about the origin, facing +Z."""
    vertices = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], np.float32)
    return vertices, np.array([[0, 1, 2], [0, 2, 3]], np.int32)


@pytest.fixture
def ball():
    """The same for a closed surface of many small triangles."""
    mesh = ztile.generate("surface", 20000)
    return mesh.vertices.copy(), mesh.faces.copy()


@pytest.fixture
def camera():
    return ztile.Camera.look_at(eye=(0, 0, 4), target=(0, 0, 0), size=(64, 48))


@pytest.fixture
def shift():
    def matrix(*offset):
        moved = np.eye(4)
        moved[:3, 3] = offset
        return moved

    return matrix


@pytest.fixture
def command(tmp_path):
    """Runs the command `ztile` in the test's own folder."""
    program = os.environ.get("ZTILE_COMMAND") or shutil.which("ztile")
    if not program:
        pytest.skip("the command is not built")
    return lambda *words: subprocess.run([program, *map(str, words)], check=True, cwd=tmp_path)


@pytest.fixture
def script(tmp_path):
    """Runs code in an interpreter of its own, which must end well, and returns what it prints."""

    def run(code):
        path = tmp_path / "script.py"
        path.write_text("import numpy as np\n" + textwrap.dedent(code))
        # Freed memory is overwritten, so that reading it shows.
        environment = os.environ | {"MALLOC_PERTURB_": "165", "PYTHONMALLOC": "malloc_debug"}
        done = subprocess.run(
            [sys.executable, "-X", "faulthandler", path],
            capture_output=True,
            text=True,
            env=environment,
            timeout=300,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run

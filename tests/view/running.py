"""A viewer in a scratch folder, and requests to it. The ztile command must be on the PATH."""

import contextlib
import http.client
import json
import os
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from urllib.parse import urlencode, urlsplit

KNOT = str(Path(__file__).resolve().parents[2] / "data/knot.ply")
PATIENCE_SECONDS = 180  # only so that a test that hangs ends
# The front of this square is at z = 0, and its first triangle is the lower right one.
SQUARE = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3\nf 1 3 4\n"


def until(condition, what="the condition"):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{what} never came")
        time.sleep(0.02)
    return result


class Viewer:
    def __init__(self, *arguments, **settings):
        self.process = subprocess.Popen(
            ["ztile", "view", *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            **settings,
        )
        self.url = self.process.stdout.readline().decode().rstrip("\n")
        self.port, self.prefix = urlsplit(self.url).port, urlsplit(self.url).path

    def send(self, path, headers=None, method="GET"):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        connection.request(method, path, headers=headers or {})
        return connection

    def get(self, path, headers=None, method="GET"):
        with contextlib.closing(self.send(path, headers, method)) as connection:
            response = connection.getresponse()
            return response.status, response.read(), response.headers

    def path(self, route, options):
        return f"{self.prefix}{route}?{urlencode(options)}"

    def ask(self, route, options=()):
        """The answer's JSON, with its image as one more member."""
        status, body, _ = self.get(self.path(route, options))
        assert status == 200, (status, body)
        line, _, image = body.partition(b"\n")
        return {**json.loads(line), "image": image}

    def await_scene(self):
        return until(lambda: self.ask("status")["scene"], "the scene")

    def end(self):
        """Presses Ctrl-C, and gives the exit status and standard error."""
        self.process.send_signal(signal.SIGINT)
        _, messages = self.process.communicate(timeout=PATIENCE_SECONDS)
        return self.process.returncode, messages.decode(errors="replace")


class ScratchTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def start(self, *arguments, **settings):
        viewer = Viewer(*arguments, **settings)
        self.addCleanup(lambda: viewer.process.stdout.closed or viewer.end())
        return viewer

    def view(self, *arguments):
        viewer = self.start("--no-browser", *arguments)
        viewer.await_scene()
        return viewer

    def run_elsewhere(self, command):
        """The one picture that a line of shell draws, in an empty folder."""
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(["bash", "-c", command], cwd=folder, check=True, stderr=subprocess.PIPE)
            (picture,) = Path(folder).iterdir()
            return picture.read_bytes()

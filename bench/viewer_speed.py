#!/usr/bin/env python3
"""Times the frames of a moving camera through the real server of `ztile view`.

    bench/viewer_speed.py ZTILE MESHES [NAME=VALUE...]

MESHES holds sponza.ply and dragon.ply, from which dragon14m is made in a scratch folder. Frames are
asked for as the page asks, one at a time over HTTP, and each is timed from the request to its last
byte. The camera sways about each of the scene's standard views. Further arguments are added to each
request, such as isa=avx2, ambient-occlusion=on, or measure= for an open laboratory. Needs NumPy.
"""

import http.client
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import numpy as np

Point = tuple[float, float, float]
View = tuple[Point, Point]

FRAMES_PER_VIEW = 60
DRAFT = {"size": "1280x720", "draft": "", "samples": "1", "ambient-occlusion": "off"}
SPONZA: list[View] = [
    ((-12, 2, -0.4), (0, 2.5, -0.4)),
    ((11, 1.5, -0.4), (0, 3, -0.4)),
    ((-11, 6, 1), (8, 4, -3)),
    ((-9, 1.5, -4.5), (10, 2, -4.5)),
]
AROUND: list[View] = [
    ((x, 0.5, z), (0, 0, 0)) for x, z in [(0, 2.2), (2.2, 0), (0, -2.2), (-2.2, 0)]
]


def write_subdivided(source: Path, destination: Path) -> None:
    """Cuts each triangle of a binary PLY that has only positions into four, twice."""
    header, _, body = source.read_bytes().partition(b"end_header\n")
    face = np.dtype([("count", "u1"), ("corners", "<i4", 3)])
    counts = [int(line.split()[2]) for line in header.splitlines() if line.startswith(b"element")]
    points = np.frombuffer(body, "<f4", 3 * counts[0]).reshape(-1, 3)
    corners = np.frombuffer(body, face, counts[1], points.nbytes)["corners"].astype(np.int64)
    for _ in range(2):
        following = np.roll(corners, -1, axis=1)
        keys = np.minimum(corners, following) << 32 | np.maximum(corners, following)
        edges, numbers = np.unique(keys, return_inverse=True)
        six = np.hstack([corners, len(points) + numbers.reshape(-1, 3)])
        corners = six[:, [0, 3, 5, 3, 1, 4, 5, 4, 2, 3, 4, 5]].reshape(-1, 3)
        points = np.vstack([points, (points[edges >> 32] + points[edges & 0xFFFFFFFF]) / 2])
    faces = np.empty(len(corners), face)
    faces["count"], faces["corners"] = 3, corners
    for name, old, new in (b"vertex", counts[0], len(points)), (b"face", counts[1], len(faces)):
        header = header.replace(b"%s %d" % (name, old), b"%s %d" % (name, new))
    destination.write_bytes(header + b"end_header\n" + points.tobytes() + faces.tobytes())


def cpu_ms(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return 1000 * (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def time_scene(ztile: str, model: Path, views: list[View], options: dict[str, str]) -> None:
    command = [ztile, "view", str(model), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as viewer:
        try:
            assert viewer.stdout
            url = urlsplit(viewer.stdout.readline().strip())
            connection = http.client.HTTPConnection(url.netloc)

            def ask(route: str, query: dict[str, str]) -> bytes:
                connection.request("GET", f"{url.path}{route}?{urlencode(query)}")
                response = connection.getresponse()
                body = response.read()
                if response.status != 200:
                    sys.exit(body.decode())
                return body

            while not json.loads(ask("status", {}))["scene"]:
                time.sleep(0.1)
            ask("frame", options)
            rows = []
            start_ms = cpu_ms(viewer.pid)
            for (x, y, z), target in views:
                for step in range(FRAMES_PER_VIEW):
                    angle = 2 * math.pi * step / FRAMES_PER_VIEW
                    eye = x, y + 0.1 * math.sin(angle), z + 0.1 * math.cos(angle)
                    camera = {"eye": ",".join(map(str, eye)), "target": ",".join(map(str, target))}
                    start = time.perf_counter()
                    line, _, image = ask("frame", options | camera).partition(b"\n")
                    trip_ms = 1000 * (time.perf_counter() - start)
                    frame = json.loads(line)
                    parts = [frame[f"{part}_ms"] for part in ("draw", "effects", "encode")]
                    rows.append([trip_ms, *parts, len(image) / 1000])
            cpu = (cpu_ms(viewer.pid) - start_ms) / len(rows)
        finally:
            viewer.terminate()
    means = [statistics.mean(column) for column in zip(*rows, strict=True)]
    figures = " | ".join(f"{figure:.1f}" for figure in [1000 / means[0], *means, cpu])
    print(f"| {model.stem} | {figures} |", flush=True)


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    ztile, meshes = sys.argv[1], Path(sys.argv[2])
    options = DRAFT | dict(argument.split("=", 1) for argument in sys.argv[3:])
    print(
        "| scene | frames a second | ms a frame | drawing | effects | encoding | kB | ms of CPU |"
    )
    time_scene(ztile, meshes / "sponza.ply", SPONZA, options | {"fov": "60"})
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "dragon14m.ply")
        write_subdivided(meshes / "dragon.ply", model)
        time_scene(ztile, model, AROUND, options | {"fov": "45"})


if __name__ == "__main__":
    main()

"""Times the Python package beside Open3D, pyrender, Embree and the library called from C.

    python bench/python_speed.py dragon.ply build/bin/ztile-bench

It needs `pip install open3d pyrender`, Debian's libusb-1.0-0 for Open3D, and a model that lies
within a unit of the origin.

As in ztile-bench, a frame starts with a camera and ends with depth and ids in arrays, and a time is
the mean over the views of the best of several frames. A peer's depths are checked against ztile's.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import ztile

EYE, FOV, NEAR, FAR = (0, 0.5, 2.2), 45, 0.01, 10
LARGE, SMALL, TINY = (1920, 1080), (128, 128), (16, 16)
LARGE_VIEWS, SMALL_VIEWS = 4, 64
OUTPUTS = ("depth", "ids")


def best_ms(step: Callable[[], object], seconds: float = 0.5) -> float:
    time.sleep(0.2)  # until the last renderer's threads have stopped spinning
    times: list[float] = []
    end = time.perf_counter() + seconds
    while len(times) < 3 or time.perf_counter() < end:
        start = time.perf_counter()
        step()
        times.append(time.perf_counter() - start)
    return 1e3 * min(times)


def mean_ms(frame: Callable[[Any], object], views: Sequence[Any]) -> float:
    return statistics.mean(best_ms(partial(frame, view)) for view in views)


def orbit(scene: ztile.Scene, size: tuple[int, int], views: int) -> list[ztile.Camera]:
    return ztile.Camera.orbit(scene, views, size=size, eye=EYE, target=(0, 0, 0), near=NEAR)


def check(peer: str, depth: Any, scene: ztile.Scene, cameras: Any) -> None:
    wanted = ztile.render(scene, cameras, "depth").depth
    wrong = ~np.isclose(np.where(np.isfinite(depth), depth, 0), wanted, rtol=0.01)
    if wrong.mean() > 0.01:
        sys.exit(f"{peer} disagrees with ztile at {wrong.mean():.1%} of the pixels")


def c_ms(bench: list[str], model: Path, size: tuple[int, int], views: int, way: str) -> float:
    """The quickest of the frame benchmarks of ztile-bench that match `way`."""
    words = [*bench, str(model), "--size", f"{size[0]}x{size[1]}", "--orbit", str(views)]
    words += ["--eye", ",".join(map(str, EYE)), "--target", "0,0,0", "--fov", str(FOV)]
    words += ["--near", str(NEAR), "--cull", "back", "--benchmark_format=json"]
    words += [f"--benchmark_filter=^frame/[^/]*/{way}/manual_time", "--benchmark_repetitions=3"]
    report = json.loads(subprocess.run(words, check=True, capture_output=True).stdout)
    to_ms = {"ns": 1e-6, "us": 1e-3, "ms": 1, "s": 1e3}
    runs = [run for run in report["benchmarks"] if run["run_type"] == "iteration"]
    return float(min(run["real_time"] * to_ms[run["time_unit"]] for run in runs))


def open3d_ms(scene: ztile.Scene, cameras: list[ztile.Camera], together: bool) -> dict[str, float]:
    import open3d

    Tensor: Any = open3d.core.Tensor
    mesh = scene[0].mesh
    caster = open3d.t.geometry.RaycastingScene()
    caster.add_triangles(Tensor(mesh.vertices.copy()), Tensor(mesh.faces.astype(np.uint32)))

    def make_rays(camera: ztile.Camera) -> Any:
        K = camera.K
        K[:2, 2] += 0.5  # Open3D has the first pixel's centre at 0.5
        return caster.create_rays_pinhole(Tensor(K), Tensor(camera.world_to_camera), *camera.size)

    rays = [make_rays(camera) for camera in cameras]
    check("Open3D", caster.cast_rays(rays[0])["t_hit"].numpy(), scene, cameras[0])
    if together:
        stack = Tensor(np.stack([one.numpy() for one in rays]))
        cast = best_ms(lambda: caster.cast_rays(stack), 2) / len(cameras)
        cast = min(cast, best_ms(lambda: [caster.cast_rays(one) for one in rays], 2) / len(cameras))
        whole = cast + best_ms(lambda: [make_rays(camera) for camera in cameras]) / len(cameras)
    else:
        cast = mean_ms(caster.cast_rays, rays)
        whole = cast + mean_ms(make_rays, cameras)
    return {"Open3D": whole, "Open3D, given its rays": cast}


def pyrender_ms(scene: ztile.Scene, cameras: list[ztile.Camera]) -> dict[str, float]:
    os.environ |= {"PYOPENGL_PLATFORM": "egl", "EGL_PLATFORM": "surfaceless"}
    os.environ |= {"LIBGL_ALWAYS_SOFTWARE": "1"}
    import pyrender
    from OpenGL import GL

    mesh, theirs = scene[0].mesh, pyrender.Scene()
    theirs.add(pyrender.Mesh([pyrender.Primitive(mesh.vertices, indices=mesh.faces)]))
    node = theirs.add(pyrender.PerspectiveCamera(np.radians(FOV), NEAR, FAR))
    renderer = pyrender.OffscreenRenderer(*cameras[0].size)

    def frame(camera: ztile.Camera) -> Any:
        theirs.set_pose(node, np.linalg.inv(camera.world_to_camera) @ np.diag([1, -1, -1, 1]))
        return renderer.render(theirs, pyrender.RenderFlags.DEPTH_ONLY)

    check("pyrender", frame(cameras[0]), scene, cameras[0])
    renderer._platform.make_current()
    if b"llvmpipe" not in GL.glGetString(GL.GL_RENDERER):
        sys.exit("pyrender is not running over llvmpipe")
    return {"pyrender, depth alone": mean_ms(frame, cameras)}


def compare(title: str, ours: float, others: dict[str, float]) -> None:
    print(f"{title}, in ms a view\n  {'ztile':24}{ours:10.3f}")
    for name, theirs in others.items():
        print(f"  {name:24}{theirs:10.3f}{theirs / ours:8.1f} times ztile's")


def print_overhead(bench: list[str], way: str) -> None:
    """On a frame so small that the call is most of it."""
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "tiny.ply")
        ztile.generate("surface", 12).save(model)
        in_c = c_ms(bench, model, TINY, 1, f"{way}/threads:1")
        loaded = ztile.load(model)[0].mesh
    scene = ztile.Scene(ztile.Mesh(loaded.vertices.copy(), loaded.faces.copy()))
    scene.prepare()
    (camera,) = orbit(scene, TINY, 1)
    ours = best_ms(lambda: ztile.render(scene, camera, OUTPUTS, cull="back", threads=1))
    print(f"A call takes {1e3 * ours:.1f} us, which is {1e3 * (ours - in_c):.1f} more than from C")


def print_cost_of_borrowing(scene: ztile.Scene) -> None:
    """Each call reads borrowed arrays for edits, unless the mesh is constant."""
    mesh, times = scene[0].mesh, []
    for constant in (False, True):
        own = ztile.Scene(ztile.Mesh(mesh.vertices.copy(), mesh.faces.copy(), constant=constant))
        own.prepare()
        times.append(best_ms(partial(ztile.render, own, orbit(own, SMALL, 1)[0], OUTPUTS)))
    print(f"Looking for edits to borrowed arrays adds {1e3 * (times[0] - times[1]):.0f} us a call")


def print_import_time() -> None:
    code = (
        "import numpy, time; t = time.perf_counter(); import ztile; print(time.perf_counter() - t)"
    )
    seconds = [float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(9)]
    print(f"import ztile takes {1e3 * statistics.median(seconds):.1f} ms after NumPy")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", type=Path)
    parser.add_argument("bench", help="the path of ztile-bench")
    parser.add_argument("--isa", default=ztile.available_isas()[-1], choices=ztile.available_isas())
    arguments = parser.parse_args()
    scene = ztile.load(arguments.model)
    scene.prepare()
    draw = partial(ztile.render, scene, outputs=OUTPUTS, cull="back", isa=arguments.isa)
    in_c = partial(c_ms, [arguments.bench, "--isa", arguments.isa], arguments.model)
    way = f"prepared/{arguments.isa}/threads:{ztile.default_threads()}"
    print(f"{scene.triangle_count} triangles, {ztile.default_threads()} threads, {arguments.isa}")

    small, large = orbit(scene, SMALL, SMALL_VIEWS), orbit(scene, LARGE, LARGE_VIEWS)
    batch_ms, frame_ms = best_ms(lambda: draw(small), 2) / len(small), mean_ms(draw, large)
    compare(
        f"A batch of {SMALL_VIEWS} views of 128x128",
        batch_ms,
        {"Embree from C": in_c(SMALL, SMALL_VIEWS, "embree")} | open3d_ms(scene, small, True),
    )
    from_c = {"ztile from C": in_c(LARGE, LARGE_VIEWS, way)}
    compare(
        "1920x1080", frame_ms, from_c | open3d_ms(scene, large, False) | pyrender_ms(scene, large)
    )
    print_overhead([arguments.bench], f"prepared/{ztile.available_isas()[-1]}")
    print_cost_of_borrowing(scene)
    print_import_time()


if __name__ == "__main__":
    main()

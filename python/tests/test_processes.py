"""Signals, worker processes and other users of OpenMP."""

import ctypes.util

import pytest


@pytest.mark.parametrize("start", ["fork", "spawn", "forkserver"])
def test_workers_draw_the_parents_scene(script, start):
    printed = script(f"""
        import multiprocessing, ztile

        def draw(scene, camera):
            return ztile.render(scene, camera, threads=2)

        if __name__ == "__main__":
            scene = ztile.Scene(ztile.generate("surface", 5000))
            cameras = ztile.Camera.orbit(scene, 4, size=(200, 150))
            wanted = draw(scene, cameras)
            with multiprocessing.get_context({start!r}).Pool(2) as pool:
                drawn = pool.starmap(draw, [(scene, camera) for camera in cameras])
            print(np.array_equal([one.color for one in drawn], wanted.color))
    """)
    assert printed == "True"


def test_a_fork_while_another_thread_draws(script):
    printed = script("""
        import os, threading, ztile
        scene = ztile.Scene(ztile.generate("surface", 5000))
        camera = ztile.Camera.fit(scene, size=(200, 150))
        wanted, done = ztile.render(scene, camera).color, threading.Event()

        def draw():
            while not done.is_set():
                ztile.render(scene, camera)

        thread = threading.Thread(target=draw)
        thread.start()
        statuses = set()
        for _ in range(10):
            if not (child := os.fork()):
                scene[0].visible = True
                os._exit(not np.array_equal(ztile.render(scene, camera).color, wanted))
            statuses.add(os.waitpid(child, 0)[1])
        done.set()
        print(statuses)
    """)
    assert printed == "{0}"


@pytest.mark.skipif(not ctypes.util.find_library("gomp"), reason="there is no system libgomp")
@pytest.mark.parametrize("imported", ["before", "after"])
def test_a_fork_after_another_library_has_used_openmp(script, imported):
    printed = script(f"""
        import ctypes, os, signal
        if {imported == "before"}:
            import ztile
        region = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: None)
        ctypes.CDLL("libgomp.so.1").GOMP_parallel(region, None, 3, 0)
        if not (child := os.fork()):
            signal.alarm(60)
            import ztile
            scene = ztile.Scene(ztile.generate("surface", 5000))
            os._exit(not ztile.render(scene, ztile.Camera.fit(scene), threads=2).depth.any())
        print(os.waitpid(child, 0)[1])
    """)
    assert printed == "0"


@pytest.mark.parametrize("imports", ["torch, ztile", "ztile, torch"])
def test_beside_pytorch_and_in_its_data_loader(script, imports):
    pytest.importorskip("torch")
    printed = script(f"""
        import {imports}
        scene = ztile.Scene(ztile.generate("surface", 5000))
        cameras = ztile.Camera.orbit(scene, 4, size=(200, 150))

        class Views(torch.utils.data.Dataset):
            def __len__(self):
                return len(cameras)

            def __getitem__(self, view):
                return ztile.render(scene, cameras[view], threads=2 * (view % 2)).depth

        threads = torch.get_num_threads()
        assert torch.ones(2000, 2000).exp().mean() > 2
        loaded = torch.cat(list(torch.utils.data.DataLoader(Views(), num_workers=2)))
        wanted = ztile.render(scene, cameras).depth
        assert torch.ones(2000, 2000).exp().mean() > 2
        print(np.array_equal(loaded, wanted), torch.get_num_threads() == threads)
    """)
    assert printed == "True True"


# Each call would take minutes or never end. The signal comes once it is under way.
LONG_CALLS = {
    "frame": "ztile.render(crowd, camera, 'depth', path='stream')",
    "batch": "ztile.render(scene, [camera] * 10**6, (), path='stream')",
    "loading": "os.mkfifo(fifo) or ztile.load(fifo)",
}


@pytest.mark.parametrize("call", LONG_CALLS)
def test_ctrl_c_ends_a_long_call(script, tmp_path, call):
    printed = script(f"""
        import os, signal, threading, ztile
        signal.signal(signal.SIGINT, signal.default_int_handler)
        mesh, fifo = ztile.generate("surface", 10**6), {str(tmp_path / "pipe.ply")!r}
        scene, camera = ztile.Scene(mesh), ztile.Camera.look_at((0, 0, 4), size=(256, 256))
        crowd = ztile.Scene(*[mesh] * 10**5)
        wanted = ztile.render(scene, camera, "depth").depth
        try:
            threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
            {LONG_CALLS[call]}
        except KeyboardInterrupt:
            scene[0].visible = True
            print(np.array_equal(ztile.render(scene, camera, "depth").depth, wanted))
    """)
    assert printed == "True"


@pytest.mark.parametrize("call", ["scene.prepare()", "ztile.draw(scene, camera)"])
def test_a_scene_is_whole_after_an_interrupted_call(script, call):
    printed = script(f"""
        import gc, signal, ztile
        scene = ztile.Scene(ztile.generate("surface", 10**6))
        camera = ztile.Camera.fit(scene, size=(64, 64))
        wanted = ztile.render(scene, camera, "depth").depth
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.005)
            {call}
            signal.pause()
        except KeyboardInterrupt:
            print(np.array_equal(ztile.render(scene, camera, "depth").depth, wanted))
            scene[0].remove()
            del scene
            gc.collect()
    """)
    assert printed == "True"


def test_import_needs_nothing_but_numpy(script):
    printed = script("""
        import sys
        before = set(sys.modules)
        import ztile
        print({name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
    """)
    assert printed == "{'ztile'}"

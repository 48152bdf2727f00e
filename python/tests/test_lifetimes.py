"""Misuse of memory and threads that must not crash. Each runs in an interpreter of its own."""

import textwrap

import pytest

START = """
import gc, threading, ztile
from ztile import Camera, Mesh, Scene, render

source = ztile.generate("surface", 5000)
vertices, faces = source.vertices.copy(), source.faces.copy()
camera = Camera.look_at((0, 0, 4), size=(96, 64))
wanted = render(source, camera)

def draws_well(scene):
    return np.array_equal(render(scene, camera).color, wanted.color)

def use_in_every_way(scene):
    outputs = ("color", "ids", "barycentrics")
    for method in "zbuffer", "painter", "backface", "raycast":
        images = render(scene, camera, outputs, method=method, path="stream")
    images.interpolate(np.ones(len(vertices)))
    scene[0].mesh.compute_normals()
    render(scene, camera, ("color", "positions"), method="priority", path="stream")
    ztile.draw(scene, camera), scene.bounds

def replace_memory(array):
    array.__setstate__(np.zeros(1, array.dtype).__reduce__()[2])

def is_refused(call, cause="has been replaced"):
    try:
        call()
    except RuntimeError as error:
        return cause in str(error)
    return False

def together(*functions, rounds):
    '''Repeats the first function, and the others for as long as that takes.'''
    done, errors = threading.Event(), []
    def repeat(function):
        try:
            while not done.is_set():
                function()
        except Exception as error:
            errors.append(error)
    threads = [threading.Thread(target=repeat, args=(one,)) for one in functions[1:]]
    for thread in threads:
        thread.start()
    try:
        for _ in range(rounds):
            functions[0]()
    finally:
        done.set()
    for thread in threads:
        thread.join()
    assert not errors, errors
"""


@pytest.fixture
def check(script):
    def run(code):
        assert script(START + textwrap.dedent(code) + "\nprint('done')") == "done"

    return run


def test_what_is_in_use_outlives_its_names(check):
    check("""
        scene = Scene(Mesh(vertices.copy(), faces.copy()))
        gc.collect()
        assert draws_well(scene)
        instance, images = scene[0], render(scene, camera, ("ids", "barycentrics"))
        view = ztile.generate("surface", 5000).vertices
        del scene
        instance.remove()
        del instance
        gc.collect()
        assert np.array_equal(view, vertices)
        assert images.interpolate(view).any()
        material = ztile.Material(texture=np.ones((64, 64)))
        mesh = Mesh(vertices, faces, uvs=vertices[:, :2], material=material)
        before = render(mesh, camera).color
        vars(material).clear(), vars(mesh).clear(), gc.collect()
        assert np.array_equal(render(mesh, camera).color, before)
    """)


def test_borrowed_memory_cannot_be_resized_or_closed(check):
    check("""
        import mmap
        grown = bytearray(vertices.tobytes())
        mapped = mmap.mmap(-1, len(grown))
        mapped.write(grown)
        for memory, free in [
            (vertices, lambda: vertices.resize((10**6, 3), refcheck=False)),
            (grown, grown.clear),
            (mapped, mapped.close),
        ]:
            scene = Scene(Mesh(np.ndarray(source.vertices.shape, "f4", memory)[:], faces))
            try:
                free()
                raise AssertionError(f"{type(memory)} was freed")
            except (ValueError, BufferError):
                pass
            assert draws_well(scene)
            del scene
            gc.collect()
            free()
    """)


def test_every_use_of_a_mesh_whose_memory_was_replaced_is_refused(check):
    check("""
        import os, pickle
        given = {"vertices": vertices, "faces": faces, "normals": vertices, "uvs": vertices[:, :2]}
        given["colors"] = np.zeros((len(vertices), 4), np.uint8)
        for name in given:
            for view in lambda one: one, lambda one: one[:], memoryview:
                owner = given[name].copy()
                mesh = Mesh(**given | {name: view(owner)}, constant=name == "faces")
                scene = Scene(mesh)
                images = render(scene, camera, ("ids", "barycentrics"), path="prepared")
                replace_memory(owner)
                for use in [
                    lambda: render(scene, camera),
                    lambda: images.interpolate(vertices),
                    lambda: ztile.draw(scene, camera),
                    lambda: Camera.fit(scene),
                    lambda: scene.bounds,
                    lambda: mesh.vertices,
                    lambda: mesh.save(os.devnull),
                    lambda: pickle.dumps(scene),
                    mesh.compute_normals,
                    scene.prepare,
                ]:
                    assert is_refused(use), name
                scene[0].remove()
                assert not render(scene, camera).depth.any()
    """)


def test_a_mesh_of_another_meshs_arrays_is_guarded_too(check):
    check("""
        second = Mesh(Mesh(vertices, faces).vertices, faces)
        replace_memory(vertices)
        assert is_refused(lambda: render(second, camera))
    """)


def test_a_ctypes_array_that_has_moved_is_refused(check):
    check("""
        import ctypes
        owner = (ctypes.c_float * vertices.size)(*vertices.ravel())
        scene = Scene(Mesh(np.frombuffer(owner, "f4").reshape(-1, 3), faces))
        assert draws_well(scene)
        ctypes.resize(owner, 10**7)
        assert is_refused(lambda: render(scene, camera))
    """)


def test_memory_stays_when_an_array_that_does_not_own_it_is_given_other(check):
    check("""
        for view in vertices.copy()[:], np.ndarray(vertices.shape, "f4", bytearray(vertices)):
            scene = Scene(Mesh(view, faces.astype(int)))
            replace_memory(view)
            replace_memory(scene[0].mesh.__reduce__()[1][0]["faces"])
            gc.collect()
            assert draws_well(scene)
    """)


def test_an_output_whose_memory_is_replaced_during_the_call_is_refused(check):
    check("""
        depth = np.zeros((64, 96), "f4")
        def shader(fragments):
            replace_memory(depth)
            return fragments.colors
        out = {"depth": depth}
        assert is_refused(lambda: render(source, camera, "color", out=out, shader=shader))

        class Sun:
            def __array__(self, *_, **__):
                replace_memory(depth)
                return np.ones(3)
        depth = np.zeros((64, 96), "f4")
        assert is_refused(lambda: render(source, camera, out={"depth": depth}, sun=Sun()))
    """)


def test_a_model_may_be_overwritten_once_it_is_loaded(check, tmp_path):
    check(f"""
        path = {str(tmp_path / "ball.ply")!r}
        source.save(path)
        scene = ztile.load(path)
        open(path, "w").close()
        assert draws_well(scene)
    """)


def test_arrays_that_are_spoiled_after_the_mesh_was_made(check):
    check("""
        for prepared in False, True:
            for bad in -1, 2**31 - 1, -(2**31):
                vertices[:], faces[:] = source.vertices, source.faces
                # Nothing looks for edits to a constant mesh, so these reach the library.
                scene = Scene(Mesh(vertices, faces, constant=True))
                render(scene, camera, path="prepared" if prepared else "auto")
                faces[1::7, 1] = bad
                vertices[1::11] = np.nan, np.inf, 1e38
                use_in_every_way(scene)
    """)


def test_passes_over_images_of_random_bytes(check):
    check("""
        scene, random = Scene(source), np.random.default_rng(1)
        names = ("color", "depth", "normals", "ids", "instances", "barycentrics", "sample_colors")
        images, sound = render(scene, camera, names), render(scene, camera, names)
        for name in names:
            noise = getattr(images, name).view(np.uint8)
            noise[...] = random.integers(0, 256, noise.shape)
            ztile.apply_effects(images, scene, edges=True), ztile.resolve_samples(images)
            ztile.tint_clusters(scene, images), ztile.compare_images(scene, images, sound)
            for show in "depth", "normals", "ids", "wireframe":
                images.picture(show)
        assert draws_well(scene)
    """)


def test_blocks_are_copied_and_may_be_damaged(check):
    check("""
        from ztile import blocks
        shape = blocks.mesh_shape(source)
        data = np.frombuffer(shape.data, np.uint8).copy()
        mesh = blocks.assemble_mesh(shape._replace(data=data), vertices, faces)
        data[1000::37] = 255
        assert draws_well(Scene(mesh))
        use_in_every_way(Scene(blocks.assemble_mesh(shape._replace(data=data), vertices, faces)))

        parts = blocks.take_texture_apart(ztile.Texture(np.eye(64)))
        texture = blocks.assemble_texture(parts).with_sampling("mirror")
        mesh = Mesh(vertices, faces, uvs=vertices[:, :2], texture=texture)
        before = render(mesh, camera).color
        vars(texture).clear(), gc.collect()
        # Texels that had been let go would be overwritten by the next block of their size.
        blank = parts.texels._replace(data=bytes(len(parts.texels.data)))
        blocks.assemble_texture(parts._replace(texels=blank))
        assert np.array_equal(render(mesh, camera).color, before)
    """)


def test_arrays_that_another_thread_keeps_changing(check):
    check("""
        random = np.random.default_rng(1)
        wild_faces = np.where(random.random(faces.shape) < 0.02, -5, faces[::-1])
        wild_vertices = np.where(random.random(vertices.shape) < 0.02, np.nan, vertices[::-1])
        scenes = [Scene(Mesh(vertices, faces, constant=constant)) for constant in (True, False)]
        def use():
            use_in_every_way(scenes[0])
            try:
                use_in_every_way(scenes[1])
            except ValueError as error:
                assert "out of range" in str(error)
        def spoil():
            faces[:], vertices[:] = wild_faces, wild_vertices
            faces[:], vertices[:] = source.faces, source.vertices
        together(use, spoil, rounds=5)
    """)


def test_threads_edit_a_scene_while_others_draw_it(check):
    check("""
        scene = Scene(Mesh(vertices, faces))
        behind = np.diag([0.1, 0.1, 0.1, 1])
        def edit():
            added = [scene.add(Mesh(vertices.copy(), faces[:900].copy()), behind) for _ in range(3)]
            added[0].visible, added[1].color, added[2].transform = False, "red", behind
            scene.prepare()
            for instance in added:
                instance.remove()
        def draw():
            assert draws_well(scene)
        def draw_batch():
            assert (render(scene, [camera] * 3, "depth").depth == wanted.depth).all()
        together(draw, edit, edit, draw_batch, rounds=40)
    """)


def test_a_mesh_is_prepared_again_while_other_scenes_draw_it(check):
    check("""
        mesh = Mesh(vertices, faces)
        def renew():
            mesh.unprepare()
            Scene(mesh).prepare()
            mesh.compute_normals()
        def draw():
            assert draws_well(Scene(mesh))
        together(draw, renew, draw, rounds=40)
    """)


def test_other_threads_run_during_a_frame(check):
    check("""
        import sys, time
        sys.setswitchinterval(1000)  # so the GIL changes hands only where it is released
        scene, ticks = Scene(source), []
        depth = np.zeros((2000, 64, 96), np.float32)
        def watch():
            while not depth[-1].any():
                ticks.append(depth[0].any())
                time.sleep(0.001)
        thread = threading.Thread(target=watch)
        thread.start()
        render(scene, [camera] * len(depth), out={"depth": depth}, threads=1)
        thread.join()
        assert any(ticks)
    """)


def test_the_interpreter_may_end_while_a_thread_draws(check):
    check("""
        scene, started = Scene(source), threading.Event()
        def draw():
            while True:
                render(scene, [camera] * 4)
                started.set()
        threading.Thread(target=draw, daemon=True).start()
        started.wait()
    """)

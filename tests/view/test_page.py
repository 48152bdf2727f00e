"""The viewer's page, in headless Chromium, under real pointer, wheel, touch and key events."""

import base64
import json
import math
import os
import shutil
import struct
import subprocess
import unittest
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from chromium import CTRL, SHIFT, Chromium, Tab
from running import KNOT, SQUARE, ScratchTest, until
from tunnel import Tunnel

ODD_NAME = '<img id="odd" src=x>&amp;.obj'
FACING = ["--eye", "0,0,5", "--target", "0,0,0", "--fov", "40"]


def vector(text):
    return [float(number) for number in text.split(",")]


class Page(Tab):
    def frames(self):
        """The options of each frame that the page has asked for."""
        urls = (
            urlsplit(sent["request"]["url"]) for sent in self.events("Network.requestWillBeSent")
        )
        return [dict(parse_qsl(url.query, True)) for url in urls if url.path.endswith("/frame")]

    def rest(self):
        """Waits for the full picture, and gives its options. Events arrive with the next frame."""
        self.until("""new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() =>
            done(document.getElementById('picture')?.ariaBusy === 'false'))))""")
        return self.frames()[-1]

    def at(self, right=0, down=0):
        x, y = self.middle("#picture")
        return x + right, y + down

    def pick(self, point):
        self.press("Escape")
        self.drag(point)
        self.until_text("#pick", "Position")
        return dict(zip(*[iter(self.text("#pick").splitlines())] * 2, strict=True))

    def position(self, point):
        return vector(self.pick(point)["Position"])

    def choose(self, option, text):
        self.click(f'[data-option="{option}"] [name="{text}"]')
        return self.rest()


@unittest.skipUnless(shutil.which("chromium"), "Chromium is not installed")
class InChromium(ScratchTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Chromium()
        cls.addClassCleanup(cls.browser.close)

    def open(self, viewer, url=None, **settings):
        page = Page(self.browser, url or viewer.url, **settings)
        self.addCleanup(page.close)
        self.addCleanup(lambda: self.assertEqual(page.events("Runtime.exceptionThrown"), []))
        self.browser.call("Browser.setDownloadBehavior", behavior="allow", downloadPath=os.getcwd())
        return page

    def open_square(self, **settings):
        Path("square.obj").write_text(SQUARE)
        page = self.open(self.view("square.obj", *FACING), **settings)
        page.rest()
        return page

    def downloaded(self, name):
        return until(lambda: Path(name).exists() and Path(name).read_bytes(), name)

    def assert_near(self, first, second, reach=0.02):
        self.assertLess(math.dist(first, second), reach, (first, second))

    def test_a_drag_orbits_with_drafts_and_rests_at_full_quality(self):
        page = self.open_square(density=2)
        page.drag(page.at(), *(page.at(-2 * step) for step in range(3, 20)))
        rested = page.rest()
        x, y, z = vector(rested["eye"])
        self.assertGreater(x, 1)
        self.assert_near([math.hypot(x, z), y], [5, 0], 1e-4)
        draft = page.frames()[-2]
        width, height = page.evaluate("[picture.clientWidth, stage.getBoundingClientRect().height]")
        self.assertEqual((draft["draft"], draft["samples"], draft["eye"]), ("", "1", rested["eye"]))
        self.assertEqual(rested.keys() & {"draft", "samples", "ambient-occlusion"}, set())
        self.assert_near(vector(rested["size"].replace("x", ",")), [2 * width, 2 * height], 1)
        page.resize(500, 300)
        until(lambda: page.rest()["size"].startswith("500x"))

    def test_zooming_and_panning_keep_hold_of_the_point_under_the_cursor(self):
        page = self.open_square()
        for projection in "fov", "ortho":
            cursor = page.at(40, -30)
            before, beside = page.position(cursor), page.position(page.at())
            page.wheel(cursor, -200)
            page.wheel(cursor, -10, modifiers=CTRL)  # a trackpad's pinch
            self.assertIn(projection, page.rest())
            self.assert_near(page.position(cursor), before)
            self.assertLess(
                math.dist(page.position(page.at()), before), 0.8 * math.dist(beside, before)
            )
            page.drag(cursor, page.at(20, 0), page.at(-10, 20), button="right")
            page.drag(page.at(-10, 20), page.at(10, 10), modifiers=SHIFT)
            page.wheel(page.at(), 10, across=10, modifiers=SHIFT)
            page.rest()
            self.assert_near(page.position(page.at()), before)
            page.press("KeyO")

    def test_fingers_orbit_pinch_pan_and_tap(self):
        page = self.open_square(width=390, height=600, touch=True)
        page.touch([page.at(30, 30)])
        page.until_text("#pick", "Triangle\n0")
        page.touch(
            [page.at(-20), page.at(20)], [page.at(-30), page.at(30)], [page.at(-40), page.at(40)]
        )
        self.assert_near(vector(page.rest()["eye"]), [0, 0, 2.5], 0.1)
        page.touch([page.at(-40), page.at(40)], [page.at(-40, 60), page.at(40, 60)])
        self.assertGreater(vector(page.rest()["eye"])[1], 0.1)
        page.touch([page.at()], [page.at(40)], [page.at(80)])
        self.assertLess(vector(page.rest()["eye"])[0], -0.5)
        page.click("[data-panel=laboratory]")
        self.assertEqual(
            page.evaluate("[document.body.scrollWidth, panel.offsetWidth]"), [390, 390]
        )

    def test_a_double_click_sets_the_pivot(self):
        page = self.open_square()
        corner = page.at(70, -60)
        before = page.position(corner)
        page.drag(corner)
        page.drag(corner, after_seconds=0.1)
        page.until_text("#notice", "orbits this point")
        page.drag(page.at(), page.at(30, 20))
        self.assertNotEqual(page.rest()["eye"], "0,0,5")
        self.assert_near(page.position(corner), before)

    def test_keys_fly_and_name_views(self):
        page = self.open_square()
        for key, axis, sign in ("KeyW", 2, -1), ("KeyD", 0, 1), ("KeyQ", 1, -1):
            before = vector(page.rest()["eye"])
            page.press(key)
            self.assertGreater(sign * (vector(page.rest()["eye"])[axis] - before[axis]), 0)
        for key, direction in ("Digit2", [0, 0, -1]), ("Digit5", [0, 1, 0]), ("Digit4", [1, 0, 0]):
            page.press(key)
            camera = page.rest()
            arm = [
                a - b for a, b in zip(vector(camera["eye"]), vector(camera["target"]), strict=True)
            ]
            self.assert_near([value / math.hypot(*arm) for value in arm], direction, 1e-5)

    def test_a_held_key_and_the_turntable_keep_moving_until_they_are_stopped(self):
        page = self.open_square()

        def count_cameras():
            return len({frame["eye"] for frame in page.frames()})

        page.dispatch("Key", "rawKeyDown", code="KeyS")
        until(lambda: count_cameras() > 4)
        page.dispatch("Key", "keyUp", code="KeyS")
        x, y, distance = vector(page.rest()["eye"])
        self.assertEqual((x, y), (0, 0))
        before = count_cameras()
        page.click("[name=Spin]")
        until(lambda: count_cameras() > before + 4)
        page.click("[name=Spin]")
        x, y, z = vector(page.rest()["eye"])
        # The pivot has flown along, and is still 5 ahead.
        self.assertNotEqual(x, 0)
        self.assert_near([math.hypot(x, z - (distance - 5)), y], [5, 0], 1e-3)

    def test_the_saved_picture_is_the_one_shown_and_the_copied_command_draws_it(self):
        page = self.open(self.view(KNOT, "--edges"))
        page.rest()
        page.click("[data-panel=look]")
        page.choose("lighting", "world")
        page.choose("sun", "on")
        page.choose("color", "other")
        page.drag(page.at(), page.at(31, 17))
        rested = page.rest()
        self.assertLessEqual({"edges", "lighting", "sun", "color"}, rested.keys())
        self.browser.call(
            "Browser.grantPermissions",
            permissions=["clipboardReadWrite", "clipboardSanitizedWrite"],
        )
        page.click("#save")
        saved = self.downloaded("knot-view.png")
        page.click("#copy")
        page.until_text("#notice", "Copied")
        self.assertTrue(
            saved == self.run_elsewhere(page.evaluate("navigator.clipboard.readText()"))
        )
        self.assertTrue(
            page.evaluate(f"""(async () => {{
          const text = atob('{base64.b64encode(saved).decode()}');
          const bytes = Uint8Array.from(text, letter => letter.charCodeAt(0));
          const [a, b] = [picture, await createImageBitmap(new Blob([bytes]))].map(image => {{
            const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
            context.drawImage(image, 0, 0);
            return context.getImageData(0, 0, image.width, image.height).data;
          }});
          return a.length === b.length && a.every((value, i) => value === b[i]);
        }})()""")
        )
        # The sun cannot go with this, and must not make the picture fail.
        self.assertNotIn("sun", page.choose("lighting", "none"))
        self.assertEqual(page.choose("show", "normals")["show"], "normals")

    def test_a_recorded_path_is_drawn_as_it_was_seen(self):
        page = self.open_square(width=400, height=300)
        page.click("#record")
        page.drag(page.at(), page.at(20, 10), page.at(30, 25))
        width, height = map(int, page.rest()["size"].split("x"))
        x, y = page.at(-width / 2, -height / 2)
        column, row = width // 2 + 20, height // 2 + 10
        depth = float(page.pick((x + column + 0.5, y + row + 0.5))["Depth"])
        page.click("#record")
        views = len(json.loads(self.downloaded("transforms.json"))["frames"])
        self.assertGreater(views, 1)
        command = "ztile render square.obj --cameras transforms.json --depth depth/{name}.npy"
        subprocess.run(command.split(), check=True, stderr=subprocess.PIPE)
        depths = max(Path("depth").iterdir()).read_bytes()[-4 * width * height :]
        self.assert_near(struct.unpack_from("f", depths, 4 * (row * width + column)), [depth], 1e-3)

    def test_the_laboratory_switches_measures_and_overlays(self):
        page = self.open_square()
        page.press("KeyL")
        page.rest()
        self.assertIn("triangles submitted\t2", page.text("#funnel"))
        for option, text, value in [
            ("isa", "scalar", "scalar"),
            ("no-hiz", "off", ""),
            ("path", "stream", "stream"),
            ("cull", "back", "back"),
        ]:
            self.assertEqual(page.choose(option, text)[option], value)
        self.assertEqual(page.choose("threads", "1").get("threads", "1"), "1")
        for overlay, legend in ("time per tile", " ms"), ("overdraw", "Fragments"):
            page.choose("overlay", overlay)
            self.assertIn(legend, page.text("#overlay-legend"))
            self.assertTrue(page.evaluate("overlay.checkVisibility()"))
        self.assertEqual(page.choose("overlay", "clusters")["overlay"], "clusters")
        page.choose("method", "raycast")
        self.assertIn("Ray casting", page.text("#funnel"))
        self.assertIn("triangles a second", page.text("#figures"))
        self.assertNotRegex(page.text("#laboratory"), "NaN|undefined")

    def test_input_does_not_queue_and_a_page_at_rest_asks_for_nothing(self):
        page = self.open_square()
        before = len(page.frames())
        # All of these arrive before any answer can.
        page.evaluate("""for (let i = 0; i < 200; i++)
            picture.dispatchEvent(new WheelEvent('wheel',
                                                 {deltaY: 1, clientX: 400, clientY: 240}))""")
        self.assertGreater(vector(page.rest()["eye"])[2], 6.9)
        self.assertLessEqual(len(page.frames()) - before, 5)
        requests = len(page.events("Network.requestWillBeSent"))
        page.evaluate("new Promise(done => setTimeout(done, 700))")
        self.assertEqual(len(page.events("Network.requestWillBeSent")), requests)

    def test_two_tabs_keep_their_own_cameras_and_settings(self):
        viewer = self.view(KNOT)
        first, second = self.open(viewer), self.open(viewer)
        second.rest()
        picture = second.evaluate("picture.toDataURL()")
        first.rest()
        first.click("[data-panel=look]")
        first.choose("color", "other")
        first.drag(first.at(), first.at(50))
        self.assertNotEqual(first.rest()["channel"], second.rest()["channel"])
        second.press("KeyF")
        second.rest()
        self.assertTrue(second.evaluate("picture.toDataURL()") == picture)

    def test_loading_and_a_lost_connection_are_said_and_names_stay_text(self):
        os.mkfifo(ODD_NAME)
        viewer = self.start(ODD_NAME, "--no-browser")
        page = self.open(viewer)
        page.until_text("#curtain", f"loading {ODD_NAME}")
        Path(ODD_NAME).write_text("mtllib <b>.mtl\n" + SQUARE)
        page.rest()
        self.assertEqual((page.text("#name"), page.text("#curtain")), (ODD_NAME, ""))
        self.assertIn("<b>.mtl", page.evaluate("warnings.textContent"))
        self.assertEqual(page.evaluate("document.querySelectorAll('img, #warnings b').length"), 0)
        for sent in page.events("Network.requestWillBeSent"):
            self.assertTrue(sent["request"]["url"].startswith((viewer.url, "data:")))
        viewer.end()
        page.until_text("#curtain", "connection to ztile is lost")

    def test_it_works_through_another_port_and_carries_on_after_a_break(self):
        viewer = self.view(KNOT)
        tunnel = Tunnel(viewer.port)
        self.addCleanup(tunnel.close)
        page = self.open(viewer, url=f"http://127.0.0.1:{tunnel.port}{viewer.prefix}")
        before = page.rest()
        tunnel.cut()
        page.until_text("#curtain", "connection to ztile is lost")
        tunnel.mend()
        until(lambda: not page.text("#curtain"))
        page.drag(page.at(), page.at(50))
        self.assertNotEqual(page.rest()["eye"], before["eye"])
        self.assertNotIn("ztile", page.text("#notice"))

    def test_a_model_that_cannot_be_read_is_explained_in_the_page(self):
        os.mkfifo("bad.ply")
        viewer = self.start("bad.ply", "--no-browser")
        page = self.open(viewer)
        page.until_text("#curtain", "loading bad.ply")
        Path("bad.ply").write_text("ply\nformat nonsense\n")
        page.until_text("#curtain", "cannot be opened")
        self.assertIn("bad.ply", page.text("#curtain-text"))
        self.assertEqual(viewer.process.wait(), 1)


if __name__ == "__main__":
    unittest.main()

"""The viewer's server: how it starts and ends, whom it lets in, and what it draws."""

import contextlib
import json
import os
import socket
import subprocess
import unittest
from pathlib import Path

from running import KNOT, SQUARE, ScratchTest, until

SMALL = {"size": "64x48"}
# A frame that takes minutes, and so ends in a test only by being cancelled.
ENDLESS = {"size": "4000x4000", "samples": 8, "isa": "scalar", "threads": 1, "no-hiz": ""}
ENDLESS |= {"eye": "0,0,1", "target": "0,0,0", "fov": 5, "tile-size": 16}
LAYERS = SQUARE + "f 1 2 3\nf 1 3 4\n" * 20000


def cpu_ticks(viewer):
    fields = Path(f"/proc/{viewer.process.pid}/stat").read_text().rpartition(")")[2].split()
    return int(fields[11]) + int(fields[12])


def sleeps(viewer):
    """Whether every thread is waiting."""
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        threads = Path(f"/proc/{viewer.process.pid}/task").glob("*/stat")
        return all(stat.read_text().rpartition(")")[2].split()[0] == "S" for stat in threads)


class Starting(ScratchTest):
    def test_the_url_comes_first_and_ctrl_c_ends_it(self):
        viewer, other = self.view(KNOT), self.view(KNOT)
        self.assertRegex(viewer.url, r"^http://127\.0\.0\.1:\d+/[0-9a-f]{32}/$")
        self.assertNotEqual(viewer.prefix, other.prefix)
        with contextlib.closing(viewer.send(viewer.path("watch", {}))):
            self.assertEqual(viewer.end()[0], 0)

    def test_a_port_can_be_chosen_unless_it_is_taken(self):
        first = self.view(KNOT)
        refused = self.start(KNOT, "--no-browser", "--port", str(first.port))
        self.assertEqual(refused.process.wait(), 1)
        self.assertIn(f"cannot listen on port {first.port}", refused.end()[1])
        first.end()
        self.assertEqual(self.view(KNOT, "--port", str(first.port)).port, first.port)

    def test_a_browser_is_opened_unless_that_is_declined(self):
        Path("xdg-open").write_text('#!/bin/sh\necho "$@" >>opened\n')
        Path("xdg-open").chmod(0o755)
        env = {**os.environ, "BROWSER": "", "PATH": f"{os.getcwd()}:{os.environ['PATH']}"}
        self.start(KNOT, "--no-browser", env=env).await_scene()
        viewer = self.start(KNOT, env=env)
        opened = until(lambda: Path("opened").exists() and Path("opened").read_text())
        self.assertEqual(opened, viewer.url + "\n")

    @unittest.skipIf(os.geteuid(), "only root can act as another user")
    def test_a_url_that_went_to_a_browser_is_of_no_use_to_other_users(self):
        def status_for_nobody(viewer):
            os.seteuid(65534)
            try:
                return viewer.get(viewer.prefix + "status")[0]
            finally:
                os.seteuid(0)

        Path("browser").write_text("#!/bin/sh\n: >opened\n")
        Path("browser").chmod(0o755)
        viewer = self.start(KNOT, env={**os.environ, "BROWSER": "./browser"})
        until(Path("opened").exists)
        viewer.await_scene()
        self.assertEqual(status_for_nobody(viewer), 403)
        self.assertEqual(status_for_nobody(self.view(KNOT)), 200)

    def test_bad_input_ends_it_with_the_reason(self):
        for arguments, status, reason in [
            (["absent.ply"], 1, "ztile: absent.ply"),
            ([KNOT, "--port", "65536"], 2, "--port"),
            ([KNOT, "--eye", "0,1,0", "--target", "0,0,0", "--up", "0,1,0"], 2, "--up"),
        ]:
            viewer = self.start(*arguments, "--no-browser")
            self.assertEqual(viewer.process.wait(), status)
            self.assertIn(reason, viewer.end()[1])

    def test_it_answers_while_it_loads_and_can_be_ended_then(self):
        os.mkfifo("slow.obj")
        viewer = self.start("slow.obj", "--no-browser")
        until(lambda: viewer.ask("status")["step"] == "loading slow.obj")
        self.assertEqual(viewer.get(viewer.path("frame", SMALL))[0], 503)
        self.assertEqual(viewer.end()[0], 0)

    def test_the_command_does_not_load_the_servers_libraries(self):
        libraries = subprocess.check_output('ldd "$(command -v ztile)"', shell=True, text=True)
        self.assertNotRegex(libraries, "microhttpd|gnutls")


class Guards(ScratchTest):
    def setUp(self):
        super().setUp()
        self.viewer = self.view(KNOT)

    def status(self, path, headers=None, method="GET"):
        return self.viewer.get(path, headers, method)[0]

    def test_it_listens_on_loopback_alone(self):
        files = Path(f"/proc/{self.viewer.process.pid}/fd").iterdir()
        own = {os.readlink(file) for file in files if file.exists()}
        tables = [
            table for table in map(Path, ["/proc/net/tcp", "/proc/net/tcp6"]) if table.exists()
        ]
        rows = [line.split() for table in tables for line in table.read_text().splitlines()]
        listening = [row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in own]
        self.assertEqual(listening, [f"0100007F:{self.viewer.port:04X}"])

    def test_every_request_needs_the_whole_token(self):
        right = self.viewer.prefix
        nearly = right[:-2] + ("0/" if right[-2] != "0" else "1/")
        for name in "", "viewer.mjs", "charts.css", "status", "frame", "fit", "command":
            self.assertEqual(self.status(right + name), 200)
            for wrong in "/", nearly, right[:-2] + "/", right[:-1] + "0/", "/x" + right:
                self.assertEqual(self.status(wrong + name), 403)

    def test_host_and_origin_must_be_loopback_on_any_port(self):
        page = self.viewer.prefix
        for host in "localhost", "localhost:1", "LOCALHOST:8080", "127.0.0.1:65535", "[::1]:9":
            self.assertEqual(self.status(page, {"Host": host, "Origin": f"http://{host}"}), 200)
        for host in ["a.test", "localhost.a.test", "127.0.0.1.a.test", "localhost:80@a.test", ""]:
            self.assertEqual(self.status(page, {"Host": host}), 403)
            self.assertEqual(self.status(page, {"Origin": f"http://{host}"}), 403)
        self.assertEqual(self.status(page, {"Origin": "null"}), 403)

    def test_nothing_is_served_from_disk_or_written_to_it(self):
        Path("secret.html").write_text("secret")
        for name in (
            "secret.html",
            "../secret.html",
            "%2e%2e/secret.html",
            os.getcwd() + "/secret.html",
        ):
            self.assertEqual(self.status(self.viewer.prefix + name), 404)
        for name in "output", "cameras", "assets", "cache", "bin-budget", "orbit":
            self.assertEqual(self.status(self.viewer.path("frame", {name: "1"})), 400)
        self.assertEqual(self.status(self.viewer.prefix, method="POST"), 405)
        self.assertEqual(os.listdir(), ["secret.html"])

    def test_the_page_may_load_nothing_from_elsewhere(self):
        _, _, headers = self.viewer.get(self.viewer.prefix)
        self.assertIn("default-src 'none'; script-src 'self';", headers["Content-Security-Policy"])
        self.assertEqual(headers["Referrer-Policy"], "no-referrer")

    def test_numbers_and_sizes_are_bounded(self):
        for name, values in {
            "size": ["0x1", "16385x1", "16384x16384", "4097x4096", "9" * 30 + "x1", "-1x-1", ""],
            "eye": ["nan,0,0", "1e999,0,0", "1,2", "1,2,3,4"],
            "fov": ["0", "180", "inf"],
            "threads": ["-1", "1024", "1e9"],
            "samples": ["64"],
            "tile-size": ["17", "4096"],
            "serial": ["-1", "1e30"],
            "show": ["<b>"],
            "edges": ["yes"],
        }.items():
            for value in values:
                status, reason, headers = self.viewer.get(self.viewer.path("frame", {name: value}))
                self.assertEqual(status, 400, (name, value))
                self.assertIn(name, reason.decode())
                self.assertIn("text/plain", headers["Content-Type"])
        for pixel in "-1,0", "64,0", "0,1e300":
            self.assertEqual(self.status(self.viewer.path("pick", {**SMALL, "pixel": pixel})), 400)
        for extreme in "1e308", "1e-320":
            for options in {"eye": f"{extreme},0,0"}, {"ortho": extreme}, {"sun": f"0,{extreme},0"}:
                for route in "fit", "frame", "pick":
                    path = self.viewer.path(route, {**SMALL, "pixel": "9,9", **options})
                    self.assertIn(self.status(path), [200, 400])
        with contextlib.suppress(ConnectionError):  # It need not read the rest.
            self.assertEqual(self.status(self.viewer.path("frame", {"eye": "1" * 40000})), 414)
        self.assertEqual(self.status(self.viewer.path("frame", SMALL)), 200)

    def test_a_silent_connection_holds_nobody_up(self):
        with socket.create_connection(("127.0.0.1", self.viewer.port)) as silent:
            silent.sendall(b"GET /")
            self.assertEqual(self.status(self.viewer.path("frame", SMALL)), 200)


class Drawing(ScratchTest):
    def assert_command_gives_picture(self, viewer, options):
        command = viewer.ask("command", options)["command"]
        self.assertTrue(
            viewer.ask("frame", options)["image"] == self.run_elsewhere(command), command
        )

    def test_the_command_draws_the_very_bytes_under_each_setting(self):
        viewer = self.view(KNOT)
        for options in [
            {},
            *({"show": show} for show in ["depth", "normals", "ids", "wireframe"]),
            *({"method": method} for method in ["backface", "painter", "raycast"]),
            {"shading": "flat", "samples": 8, "edges": "", "ambient-occlusion": "off"},
            {"lighting": "world", "sky": "1,0,0", "sun": "-1,2,1", "size": "97x31"},
            {"lighting": "none", "color": "#e0a458", "background": "transparent"},
            {"color": "red", "view": "top", "ortho": "fit", "cull": "front"},
            {"isa": "scalar", "threads": 1, "no-hiz": "", "path": "stream"},
        ]:
            self.assert_command_gives_picture(viewer, SMALL | options)

    def test_the_command_keeps_odd_names_and_placings(self):
        names = [b"it's $(a) *.obj", b"-line\n\xff\x1b.obj"]
        for name in names:
            Path(os.fsdecode(name)).write_text(SQUARE)
        moved = "1,0,0,0.1,0,0,-1,0,0,1,0,1.7"
        viewer = self.view("--assets", ".", names[0], "--transform", moved, "--", names[1])
        self.assert_command_gives_picture(viewer, SMALL)

    def test_a_cache_is_drawn_by_both_front_ends(self):
        Path("knot.ply").write_bytes(Path(KNOT).read_bytes())
        subprocess.run(["ztile", "prepare", "knot.ply"], check=True, stderr=subprocess.PIPE)
        viewer = self.view("knot.ply")
        self.assertIn("knot.ply.ztile", Path(f"/proc/{viewer.process.pid}/maps").read_text())
        for path in "auto", "stream":
            self.assert_command_gives_picture(viewer, {**SMALL, "path": path})

    def test_a_pick_agrees_with_the_geometry(self):
        Path("square.obj").write_text(SQUARE)
        viewer = self.view("square.obj", "--transform", "1,0,0,2,0,1,0,0,0,0,1,1", "square.obj")
        camera = {**SMALL, "eye": "0,0,5", "target": "0,0,0", "ortho": 6}  # 8 pixels to a unit
        hits = [
            viewer.ask("pick", {**camera, "pixel": at})["hit"] for at in ["26,20", "52,26", "1,1"]
        ]
        self.assertEqual(
            hits,
            [
                {"instance": 0, "triangle": 1, "depth": 5, "position": [-0.6875, 0.4375, 0]},
                {"instance": 1, "triangle": 0, "depth": 4, "position": [2.5625, -0.3125, 1]},
                None,
            ],
        )

    def test_a_draft_is_a_jpeg_and_carries_its_measures(self):
        Path("twice.obj").write_text(SQUARE + "f 1 2 3\nf 1 3 4\n")
        viewer = self.view("twice.obj")
        draft = {**SMALL, "draft": "", "measure": "", "samples": 1, "no-hiz": ""}
        frame = viewer.ask("frame", {**draft, "overlay": "overdraw"})
        self.assertEqual(frame["image"][:2], b"\xff\xd8")
        self.assertEqual(frame["funnel"][0]["count"], 4)
        self.assertEqual({cell[2] / cell[3] for cell in frame["overdraw"]["cells"]}, {2})
        tiles = viewer.ask("frame", {**draft, "overlay": "tiles", "tile-size": 32})["tiles"]
        self.assertEqual({(x, y) for x, y, *_ in tiles}, {(0, 0), (32, 0), (0, 32), (32, 32)})
        clusters = viewer.ask("frame", {**draft, "overlay": "clusters"})
        self.assertNotEqual(clusters["image"], frame["image"])
        self.assertNotIn("funnel", viewer.ask("frame", {**draft, "method": "raycast"}))

    def start_endless_frame(self, viewer, options):
        until(lambda: sleeps(viewer))
        before = cpu_ticks(viewer)
        connection = viewer.send(viewer.path("frame", ENDLESS | options))
        self.addCleanup(connection.close)
        until(lambda: cpu_ticks(viewer) > before + 10, "the frame's start")
        return connection

    def test_the_newest_request_of_a_tab_wins_and_other_tabs_go_on(self):
        Path("layers.obj").write_text(LAYERS)
        viewer = self.view("layers.obj")
        old = self.start_endless_frame(viewer, {"channel": 1, "serial": 5})
        tiny = {"size": "8x8", "samples": 1}
        self.assertTrue(viewer.ask("frame", {**tiny, "channel": 2, "serial": 9})["image"])
        self.assertEqual(
            viewer.get(viewer.path("frame", {**tiny, "channel": 1, "serial": 4}))[0], 204
        )
        self.assertFalse(sleeps(viewer) and sleeps(viewer))
        self.assertTrue(viewer.ask("frame", {**tiny, "channel": 1, "serial": 6})["image"])
        self.assertEqual(old.getresponse().status, 204)

    def test_a_frame_stops_when_its_tab_leaves(self):
        Path("layers.obj").write_text(LAYERS)
        viewer = self.view("layers.obj")
        self.start_endless_frame(viewer, {"draft": ""}).close()
        until(lambda: sleeps(viewer), "rest")
        self.assertTrue(viewer.ask("frame", {"size": "8x8"})["image"])

    def test_more_tabs_than_workspaces_are_served(self):
        viewer = self.view(KNOT)
        pictures = {viewer.ask("frame", {**SMALL, "channel": i})["image"] for i in range(30)}
        self.assertEqual(len(pictures), 1)

    def test_the_status_has_the_warnings_and_the_options_for_the_page(self):
        Path("square.obj").write_text("mtllib absent.mtl\n" + SQUARE)
        status = self.view("square.obj", "--edges", "--show", "ids", "--no-cache").ask("status")
        self.assertIn("absent.mtl", json.dumps(status["warnings"]))
        self.assertEqual(status["scene"]["options"], {"edges": True, "show": "ids"})


if __name__ == "__main__":
    unittest.main()

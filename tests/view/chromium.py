"""Headless Chromium, driven through a pipe by the DevTools protocol. The events that it is given
take the same way through the browser as those of real devices."""

import base64
import json
import os
import select
import subprocess
import tempfile
import time

from running import PATIENCE_SECONDS, until

CTRL, SHIFT = 2, 8
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]


class Chromium:
    def __init__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        # Chromium reads descriptor 3 and writes descriptor 4.
        line = 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
        self.process = subprocess.Popen(
            ["sh", "-c", line, "sh", *FLAGS, f"--user-data-dir={self.profile.name}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.unread = b""
        self.calls = 0
        self.events = []

    def receive(self):
        while b"\0" not in self.unread:
            ready, _, _ = select.select([self.process.stdout], [], [], PATIENCE_SECONDS)
            more = self.process.stdout.read(1 << 20) if ready else b""
            assert more, "Chromium does not answer"
            self.unread += more
        message, _, self.unread = self.unread.partition(b"\0")
        return json.loads(message)

    def call(self, method, session=None, **parameters):
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": parameters}
        message |= {"sessionId": session} if session else {}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        while (answer := self.receive()).get("id") != self.calls:
            self.events.append(answer)
        assert "error" not in answer, (method, answer)
        return answer["result"]

    def close(self):
        self.process.communicate(timeout=PATIENCE_SECONDS)  # It ends when its pipe closes.
        self.profile.cleanup()


class Tab:
    def __init__(self, browser, url, width=800, height=440, density=1, touch=False):
        self.browser = browser
        self.target = browser.call("Target.createTarget", url="about:blank", newWindow=True)
        self.session = browser.call("Target.attachToTarget", **self.target, flatten=True)[
            "sessionId"
        ]
        # Events carry their own times, so a busy machine cannot split a gesture. Those lie in the
        # future, since Chromium makes any time before the page was loaded 0.
        self.clock = time.time() + 3600
        for domain in "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")
        self.resize(width, height, density)
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.call("Emulation.setTouchEmulationEnabled", enabled=touch, maxTouchPoints=2)
        self.call("Page.navigate", url=url)

    def call(self, method, **parameters):
        return self.browser.call(method, self.session, **parameters)

    def close(self):
        self.browser.call("Target.closeTarget", **self.target)

    def events(self, method):
        self.evaluate("0")
        own = (event for event in self.browser.events if event.get("sessionId") == self.session)
        return [event["params"] for event in own if event["method"] == method]

    def evaluate(self, script):
        answer = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def until(self, script):
        return until(lambda: self.evaluate(script), script)

    def text(self, selector):
        """That of an element, if it is shown."""
        return self.evaluate(
            f"(e => e?.checkVisibility() ? e.innerText : '')(document.querySelector({selector!r}))"
        )

    def until_text(self, selector, part):
        until(lambda: part in self.text(selector), f"{part} in {selector}")

    def middle(self, selector):
        return self.evaluate(f"""{{
          const found = document.querySelector({selector!r});
          found.scrollIntoView({{block: 'nearest', inline: 'nearest'}});
          const box = found.getBoundingClientRect();
          [box.x + box.width / 2, box.y + box.height / 2]}}""")

    def resize(self, width, height, density=1):
        size = {"width": width, "height": height, "deviceScaleFactor": density}
        self.call("Emulation.setDeviceMetricsOverride", **size, mobile=False)

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

    def dispatch(self, device, kind, after_seconds=0.01, **parameters):
        self.clock += after_seconds
        self.call(f"Input.dispatch{device}Event", type=kind, timestamp=self.clock, **parameters)

    def drag(self, *points, button="left", modifiers=0, after_seconds=1):
        held = {"button": button, "modifiers": modifiers}
        buttons = {"left": 1, "right": 2, "middle": 4}[button]
        x, y = points[0]
        self.dispatch("Mouse", "mousePressed", after_seconds, x=x, y=y, clickCount=1, **held)
        for x, y in points[1:]:
            self.dispatch("Mouse", "mouseMoved", x=x, y=y, buttons=buttons, **held)
        self.dispatch("Mouse", "mouseReleased", x=x, y=y, clickCount=1, **held)

    def click(self, selector):
        self.drag(self.middle(selector))

    def wheel(self, point, down, across=0, modifiers=0):
        x, y = point
        self.dispatch(
            "Mouse", "mouseWheel", 1, x=x, y=y, deltaX=across, deltaY=down, modifiers=modifiers
        )

    def touch(self, *hands, after_seconds=1):
        """Each hand is a list of the places of its fingers."""
        for step, hand in enumerate(hands):
            fingers = [{"x": x, "y": y, "id": i} for i, (x, y) in enumerate(hand)]
            kind, seconds = ("touchMove", 0.01) if step else ("touchStart", after_seconds)
            self.dispatch("Touch", kind, seconds, touchPoints=fingers)
        self.dispatch("Touch", "touchEnd", touchPoints=[])

    def press(self, code):
        self.dispatch("Key", "rawKeyDown", code=code)
        self.dispatch("Key", "keyUp", code=code)

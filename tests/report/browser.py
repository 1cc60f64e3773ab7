"""Chromium, driven by its DevTools protocol over a pair of pipes."""

import base64
import io
import json
import os
import shutil
import subprocess
import time
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image

BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
QUIET = ("--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update")
PATIENCE_S = 90
needs_browser = pytest.mark.skipif(not BROWSER, reason="needs Chromium")


class Page:
    def __init__(self, process):
        self._process, self._count, self._unread, self._session = process, 0, b"", {}
        self.errors = []
        target = self._send("Target.createTarget", url="about:blank")
        self._session = self._send("Target.attachToTarget", **target, flatten=True)
        self._send("Runtime.enable")

    def open(self, url, width=1100, height=700):
        self._send("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self._send("Page.navigate", url=url)
        self.until(f"location.href === {json.dumps(url)} && document.readyState === 'complete'")

    def value(self, script):
        answer = self._send("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def text(self, selector):
        return self.value(f"document.querySelector({json.dumps(selector)}).innerText")

    def until(self, script):
        end_s = time.monotonic() + PATIENCE_S
        while not self.value(f"Boolean({script})"):
            assert time.monotonic() < end_s, f"{script} never came true: {self.text('body')[:500]}"
            time.sleep(0.05)

    def click(self, element):
        """With the mouse, in the middle of the element that this script gives."""
        box = self.value(f"({element}).getBoundingClientRect().toJSON()")
        place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind in ("mousePressed", "mouseReleased"):
            self._send("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)
        self.value("new Promise(requestAnimationFrame)")

    def press(self, key):
        for kind in ("keyDown", "keyUp"):
            self._send("Input.dispatchKeyEvent", type=kind, key=key)
        self.value("new Promise(requestAnimationFrame)")

    def before_each_page(self, script):
        self._send("Page.enable")
        self._send("Page.addScriptToEvaluateOnNewDocument", source=script)

    def picture(self):
        return Image.open(io.BytesIO(base64.b64decode(self._send("Page.captureScreenshot")["data"])))

    def _send(self, method, **params):
        self._count += 1
        request = {"id": self._count, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        self._process.stdin.flush()
        while (message := self._receive()).get("id") != self._count:
            if message.get("method") == "Runtime.exceptionThrown":
                self.errors.append(message["params"])
        assert "error" not in message, message
        return message["result"]

    def _receive(self):
        while b"\0" not in self._unread:
            chunk = self._process.stdout.read1()
            assert chunk, "the browser has ended"
            self._unread += chunk
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)


def pixels(page):
    """The red, green and blue of the 3D view, without what stands over it."""
    box = page.value("byId('view').getBoundingClientRect().toJSON()")
    cover = "for (const each of byId('stage').children) if (each.id !== 'view') each.style.visibility = '{}'"
    page.value(cover.format("hidden"))
    picture = page.picture().convert("RGB").crop([round(box[side]) for side in ("left", "top", "right", "bottom")])
    page.value(cover.format(""))
    return np.array(picture, float).T


@contextmanager
def browser(folder):
    """Fails if a script of the page's raised."""
    command = [
        *("sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh"),  # the protocol runs on descriptors 3 and 4
        *(BROWSER, "--headless", "--disable-sync", "--enable-unsafe-swiftshader", *QUIET),
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        *("--remote-debugging-pipe", f"--user-data-dir={folder / 'profile'}"),
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield (page := Page(process))
            assert not page.errors
        finally:
            process.terminate()

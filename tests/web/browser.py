"""Playwright's JavaScript API from Python: `page.getByRole("button", name="Play").click()`.

Keyword arguments become the options object, and a property is called like a method.
"""

import json
import subprocess
from pathlib import Path

import pytest

from tests.support.processes import require_chromium, require_program
from tests.support.waiting import PATIENCE

ROOT = Path(__file__).parents[2]
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 360, "height": 640}, "hasTouch": True}
WATCH = {"viewport": {"width": 200, "height": 200}, "hasTouch": True}
SIZES = {"desktop": DESKTOP, "phone": PHONE, "watch": WATCH}


class Browser:
    def __init__(self, kind="chromium"):
        program = require_chromium() if kind == "chromium" else require_program("firefox-esr")
        command = [require_program("node"), Path(__file__).with_suffix(".mjs"), kind, program]
        if not (ROOT / "node_modules/playwright-core").exists():
            pytest.skip("needs playwright-core: run npm ci")
        # It closes the browser when its input ends, so neither outlives this process.
        self._node = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        )

    def open(self, **options):
        return self.call(0, "open", [{"locale": "en-GB"} | DESKTOP | options, PATIENCE * 1000])

    def call(self, handle, name, args):
        request = json.dumps({"handle": handle, "name": name, "args": args})
        print(request, file=self._node.stdin, flush=True)
        reply = json.loads(self._node.stdout.readline() or '{"error": "The browser has gone"}')
        if "error" in reply:
            raise AssertionError(reply["error"])
        return _Remote(self, reply["handle"]) if "handle" in reply else reply.get("value")

    def close(self):
        self._node.communicate(timeout=PATIENCE)


class _Remote:
    def __init__(self, browser, handle):
        self._browser = browser
        self._handle = handle

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        return lambda *args, **options: self._browser.call(
            self._handle, name, [*args, options] if options else args
        )

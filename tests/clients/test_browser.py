"""The TypeScript README's example in Chromium: from another origin, unbundled, with no polyfill."""

import json
import os
import queue
import re
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from tests.clients.kit import examples
from tests.support.ports import free_port
from tests.support.processes import require_chromium
from tests.support.replica import api_key
from tests.support.waiting import PATIENCE

FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
FLAGS += " --disable-component-update --disable-sync"
PAGE = """<!doctype html>
<script type="importmap">{imports}</script>
<script>
  console.log = (...words) => fetch(`/said/${{encodeURIComponent(words.join(" "))}}`);
  addEventListener("error", (event) => console.log(event.message ?? "A module is missing"), true);
</script>
<script type="module">{example}</script>
"""


def import_map(project):
    """What a bundler would read from the packages for a browser."""
    imports = {}
    for name in ("@cardtable/client", "@bufbuild/protobuf"):
        package = json.loads((project / "node_modules" / name / "package.json").read_text())
        for path, target in (package["exports"] | package.get("imports", {})).items():
            while isinstance(target, dict):
                target = target.get("browser") or target.get("import") or target["default"]
            imports[re.sub(r"^\.", name, path)] = f"/node_modules/{name}/{target}"
    return json.dumps({"imports": imports})


def test_a_match_in_a_browser(node_project, servers, shared_redis, tmp_path):
    chromium = require_chromium()
    said = queue.SimpleQueue()

    class Site(SimpleHTTPRequestHandler):
        def __init__(self, *request):
            super().__init__(*request, directory=node_project)

        def log_request(self, *_):
            if self.path.startswith("/said/"):
                said.put(unquote(self.path.removeprefix("/said/")))

    with ThreadingHTTPServer(("127.0.0.1", free_port()), Site) as site:
        origin = f"http://127.0.0.1:{site.server_port}"
        replica = servers.replica(shared_redis, ALLOWED_ORIGINS=origin)
        settings = {"SERVER": replica.http_url, "API_KEY": api_key()}
        example = examples("clients/typescript/README.md", "js")[0]
        example = re.sub(r"process\.env\.CARDTABLE_(\w+)", lambda m: repr(settings[m[1]]), example)
        page = PAGE.format(imports=import_map(node_project), example=example)
        (node_project / "index.html").write_text(page)
        threading.Thread(target=site.serve_forever, args=[0.05], daemon=True).start()
        flags = [*FLAGS.split(), f"--user-data-dir={tmp_path}"]
        browser = servers.process(
            [chromium, *flags, *["--no-sandbox"] * (os.geteuid() == 0), origin]
        )
        try:
            assert re.fullmatch(r"Final scores:( -?\d+){4}", said.get(timeout=2 * PATIENCE))
        finally:
            browser.kill()
            site.shutdown()

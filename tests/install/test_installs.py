"""The package as a newcomer gets it: from the README, from a wheel and from a git URL."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.support.ports import free_port
from tests.support.processes import require_program
from tests.support.replica import environment
from tests.support.waiting import wait_until

ROOT = Path(__file__).parents[2]
UV = Path(sys.executable).with_name("uv")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def start_dev(servers, command, folder, data_dir, **variables):
    port = free_port()
    env = environment(HTTP_PORT=port, GRPC_PORT=free_port(), DATA_DIR=data_dir) | variables
    dev = servers.process(command, env=env, cwd=folder)
    wait_until(lambda: "curl" in dev.logs() or dev.popen.poll() is not None, timeout=120)
    assert "cardtable is running" in dev.logs()
    return dev, port


def test_the_readme_gets_a_newcomer_to_a_played_card(servers, tmp_path):
    require_program("curl")
    start, play = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[:2]
    command = start.splitlines()[0].partition("#")[0].split()
    _, port = start_dev(servers, command, ROOT, tmp_path / ".cardtable")

    script = play.replace(":8080", f":{port}")
    reply = json.loads(run("sh", "-ec", script, cwd=tmp_path).splitlines()[-1])
    (moved,) = [event["moved"] for event in reply["events"]]
    assert moved["move"]["kind"] == "MOVE_KIND_PLAY"
    assert len(reply["table"]["you"]["hand"]) == 12


def test_the_readme_lists_every_page_and_every_link_leads_somewhere():
    pages = sorted((ROOT / "docs").glob("*.md"))
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in pages if f"(docs/{page.name})" not in readme] == []
    for page in [*ROOT.glob("*.md"), *pages, *ROOT.glob("clients/*/README.md")]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name} links to {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                slugs = [re.sub(r"[^\w\- ]", "", h.lower()).replace(" ", "-") for h in headings]
                assert anchor in slugs, f"{page.name} links to {path}#{anchor}"


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13", "3.14", "3.15"])
def test_no_locked_package_needs_a_compiler(tmp_path, python):
    install = [UV, "pip", "install", "--dry-run", "--target", tmp_path, "--only-binary", ":all:"]
    locked = ["--no-deps", "--requirement", ROOT / "requirements-dev.lock"]
    for platform in ("x86_64-manylinux_2_28", "aarch64-manylinux_2_28", "aarch64-apple-darwin"):
        machine = ["--python-version", python, "--python-platform", platform]
        run(*install, *locked, *machine, env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"})


def from_a_wheel(folder):
    run(UV, "build", "--quiet", "--out-dir", folder, ROOT)  # By way of the source distribution.
    return next(folder.glob("*.whl"))


def from_a_git_url(_):
    require_program("git")
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [from_a_wheel, from_a_git_url])
def test_dev_works_outside_the_checkout_with_no_redis_installed(servers, tmp_path, source):
    venv = tmp_path / "venv"
    run(UV, "venv", "--quiet", "--python", sys.executable, venv)
    locked = ["--constraint", ROOT / "requirements.lock"]
    run(UV, "pip", "install", "--quiet", "--python", venv, *locked, source(tmp_path))

    cardtable, path = venv / "bin" / "cardtable", str(venv / "bin")
    dev, port = start_dev(servers, [cardtable, "dev"], tmp_path, ".cardtable", PATH=path)
    url = f"http://127.0.0.1:{port}"
    for page in ("/", "/cardtable-table.js", "/docs", "/openapi.json", "/readyz"):
        assert httpx.get(url + page, trust_env=False).status_code == 200, page
    seed = [cardtable, "seed", "sasakki-black-pig-on-red-pig", "--json", "--server", url]
    seeded = json.loads(run(*seed, cwd=tmp_path, env=os.environ | {"PATH": path}))
    assert seeded["table"]["status"] == "TABLE_STATUS_PLAYING"
    # A list needs the archive's tables, and so the migrations.
    key = {"authorization": f"Bearer {(tmp_path / '.cardtable' / 'api-key').read_text().strip()}"}
    wait_until(lambda: httpx.get(f"{url}/v1/tables", headers=key, trust_env=False).is_success)
    # The strong bot needs the weights of every game, which are not Python files.
    arena = [cardtable, "arena", "sasakki", "--bot", "strong", "--sets", "3"]
    assert "Score: " in run(*arena, cwd=tmp_path)
    assert dev.stop() == 0

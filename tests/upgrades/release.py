"""The released commit, installed from this repository's history into an environment of its own.

It is built once, from that commit's lock files, and kept under `build/released/`.
"""

import fcntl
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from tests.support.processes import require_program
from tests.support.replica import Replica, environment

COMMIT = "a6a18934801416b927fcedb4dbfc7389cbe1c822"
ROOT = Path(__file__).parents[2]
HOME = ROOT / "build" / "released" / f"{COMMIT[:12]}-{sys.implementation.cache_tag}"
SOURCE = HOME / "source"
PYTHON = HOME / "venv" / "bin" / "python"

_UV = Path(sys.executable).with_name("uv")


def cardtable():
    """The words that run the released command."""
    return [python(), "-I", "-m", "cardtable"]


def python():
    """An interpreter that has the released service and the released Python client."""
    _once(_unpack)
    _once(_install_python_packages)
    return PYTHON


def node_project():
    """A folder in which Node finds the released TypeScript client."""
    require_program("npm")
    _once(_unpack)
    _once(_build_typescript_client)
    return SOURCE


def page(path):
    _once(_unpack)
    return (SOURCE / path).read_text("utf-8")


def examples(path, language):
    return re.findall(rf"```{language}\n(.*?)```", page(path), re.DOTALL)


def replica(servers, redis, *, wait=True, **settings):
    """As `servers.replica`, of the released commit."""
    old = Replica(servers._new_directory("released"), redis.url, **settings)
    old.command = [str(word) for word in (*cardtable(), "serve")]
    servers.add(old).launch()
    return old.wait_ready() if wait else old


def run(*command, cwd=None, **settings):
    """Run a program to its end, with these CARDTABLE_ settings, and return its output."""
    env = environment(**settings)
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def require_commit(repository):
    git = require_program("git")
    if not (repository / ".git").exists():
        pytest.skip("needs a git checkout, to install the released commit from")
    if subprocess.run([git, "cat-file", "-e", COMMIT], cwd=repository).returncode:
        pytest.fail(
            f"The released commit {COMMIT} is not in this clone, which is probably shallow. "
            "Run `git fetch --unshallow`, and have CI check out the whole history.",
            pytrace=False,
        )


@cache
def _once(step):
    """The lock is for pytest's other workers, and the stamp for later runs."""
    HOME.mkdir(parents=True, exist_ok=True)
    stamp = HOME / f"{step.__name__.strip('_')}.done"
    with (HOME / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.exists():
            step()
            stamp.touch()


def _unpack():
    require_commit(ROOT)
    shutil.rmtree(SOURCE, ignore_errors=True)
    SOURCE.mkdir()
    archive = HOME / "source.tar"
    # Left out, so that no tool takes them for this checkout's own tests or settings.
    run("git", "archive", "--output", archive, COMMIT, ":!tests", ":!biome.json", cwd=ROOT)
    run("tar", "-xf", archive, cwd=SOURCE)
    archive.unlink()


def _install_python_packages():
    run(_UV, "venv", "--clear", "--python", sys.executable, HOME / "venv")
    install = (_UV, "pip", "install", "--python", PYTHON, "--no-deps")
    run(*install, "--require-hashes", "--requirement", SOURCE / "requirements.lock")
    run(*install, SOURCE, SOURCE / "clients/python")


def _build_typescript_client():
    client = ("--workspace", "clients/typescript")
    run("npm", "ci", "--prefer-offline", "--include-workspace-root", *client, cwd=SOURCE)
    run("npm", "run", "build", *client, cwd=SOURCE)

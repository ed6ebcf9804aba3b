import fcntl
import os
import shutil
import sys
from pathlib import Path

import pytest

import cardtable_client
from tests.clients.kit import ROOT, Kit, run
from tests.clients.puppet import Puppet
from tests.support.processes import require_program


@pytest.fixture(scope="session")
def node_project(tmp_path_factory):
    """An empty project into which the packed TypeScript client was installed."""
    npm = require_program("npm")
    if not (ROOT / "node_modules/.bin/tsc").exists():
        pytest.skip("needs `npm ci`")
    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent
    project = shared / "node-project"
    with (shared / "node-project.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (project / "puppet.mjs").exists():
            _pack_and_install(npm, tmp_path_factory.mktemp("clone"), project)
            shutil.copy(Path(__file__).with_name("puppet.mjs"), project)
    return project


def _pack_and_install(npm, clone, project):
    # From a copy, because packing builds, and others may be reading the checkout's build.
    package = clone / "clients/typescript"
    shutil.copytree(ROOT / "clients/typescript", package, ignore=shutil.ignore_patterns("dist"))
    for name in ("package.json", "tsconfig.base.json"):
        shutil.copy(ROOT / name, clone)
    (clone / "node_modules").symlink_to(ROOT / "node_modules")
    run(npm, "pack", "--workspace", "clients/typescript", cwd=clone)
    project.mkdir(exist_ok=True)
    (project / "package.json").write_text('{"type": "module"}')
    (packed,) = clone.glob("*.tgz")
    run(npm, "install", "--no-audit", "--no-fund", "--prefer-offline", packed, cwd=project)


@pytest.fixture(scope="session")
def lone_python(tmp_path_factory):
    """A Python with only the client, and the oldest version of each thing that it depends on."""
    home = tmp_path_factory.mktemp("lone")
    uv = Path(sys.executable).with_name("uv")
    shutil.copytree(ROOT / "clients/python", home / "client")
    run(uv, "venv", "--python", sys.executable, home / "venv")
    # The oldest grpcio has no wheels for later Pythons.
    resolution = "lowest-direct" if sys.version_info < (3, 14) else "highest"
    python = home / "venv/bin/python"
    needs = home / "client/pyproject.toml"
    run(
        uv, "pip", "install", "-p", python, "--resolution", resolution, "-r", needs, home / "client"
    )
    return python


@pytest.fixture(scope="session", params=["python", "python-async", "typescript"])
def library(request, tmp_path_factory):
    log = tmp_path_factory.mktemp("puppet") / "stderr"
    if request.param == "python":
        yield request.param, cardtable_client
        return
    if request.param == "python-async":
        command = [sys.executable, "-Werror", "-m", "tests.clients.puppet_async"]
        # gRPC's own notes, as of a server's going away, are no complaint of the client's.
        puppet = Puppet(command, log, cwd=ROOT, env=os.environ | {"GRPC_VERBOSITY": "ERROR"})
    else:
        project = request.getfixturevalue("node_project")
        puppet = Puppet([require_program("node"), "puppet.mjs"], log, cwd=project)
    yield request.param, puppet
    puppet.close()


@pytest.fixture
def kit(library, replicas):
    """A test that takes this runs three times: with each Python client, and with TypeScript's."""
    made = Kit(*library, replicas[0])
    yield made
    made.close()

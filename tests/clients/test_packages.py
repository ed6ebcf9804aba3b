"""Each client as a user gets it: installed by itself, and running its README's examples."""

import json
import re
import sys

import pytest

from tests.clients.kit import ROOT, examples, run
from tests.support.processes import require_program
from tests.support.replica import api_key

SCORES = r"Final scores:( -?\d+){4}\n$"
MISUSES = """
// @ts-expect-error: a player has no calls of the portal's.
await ada.closeTable(created.table);
// @ts-expect-error: a move needs the table that it was taken from.
await session.move(created.table.id, created.table.you!.legalMoves[0]!);
// @ts-expect-error: a misspelt field.
await portal.createTable({ game: Game.KING, deals: 2 });
"""


def test_the_typescript_readme(node_project, replicas):
    (node_project / "match.mjs").write_text(examples("clients/typescript/README.md", "js")[0])
    settings = {"SERVER": replicas[0].http_url, "API_KEY": api_key()}
    assert re.search(SCORES, run("node", "match.mjs", cwd=node_project, **settings))


@pytest.mark.parametrize(("module", "lib"), [("nodenext", "es2022"), ("preserve", "es2022,dom")])
def test_the_typescript_package_has_types(node_project, module, lib):
    """As Node and as a bundler resolve them, with the package's own declarations checked too."""
    example = examples("clients/typescript/README.md", "js")[0]
    in_browser = "dom" in lib
    prelude = "declare const process: { env: Record<string, string> };\n" if in_browser else ""
    (node_project / f"{module}.ts").write_text(prelude + example + MISUSES)
    options = ["--strict", "--noEmit", "--target", "es2022", "--module", module, "--lib", lib]
    if not in_browser:
        options += ["--typeRoots", ROOT / "node_modules/@types", "--types", "node"]
    assert run(ROOT / "node_modules/.bin/tsc", *options, f"{module}.ts", cwd=node_project) == ""


def test_the_repositorys_git_url_installs_the_typescript_client(replicas, tmp_path):
    """As it was last committed."""
    npm = require_program("npm")
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    (tmp_path / "package.json").write_text('{"type": "module"}')
    quick = {"npm_config_prefer_offline": "true", "npm_config_audit": "false"}
    run(npm, "install", f"git+{ROOT.as_uri()}", cwd=tmp_path, env=quick)
    installed = json.loads((tmp_path / "package-lock.json").read_text())["packages"]
    names = {path.removeprefix("node_modules/") for path in installed if path}
    assert names == {"@cardtable/client", "@bufbuild/protobuf", "ws"}

    example = examples("clients/typescript/README.md", "js")[0]
    (tmp_path / "match.mjs").write_text(example)
    settings = {"SERVER": replicas[0].http_url, "API_KEY": api_key()}
    assert re.search(SCORES, run("node", "match.mjs", cwd=tmp_path, **settings))
    (tmp_path / "match.ts").write_text(example + MISUSES)
    options = ["--strict", "--noEmit", "--module", "nodenext", "--types", "node"]
    options += ["--typeRoots", ROOT / "node_modules/@types"]
    assert run(ROOT / "node_modules/.bin/tsc", *options, "match.ts", cwd=tmp_path) == ""


def test_the_repositorys_package_keeps_up_with_the_clients_own():
    """npm installs only the root of a git repository, so the root stands in for the client."""
    root, client = (
        json.loads((ROOT / folder / "package.json").read_text())
        for folder in (".", "clients/typescript")
    )
    for key in ("name", "version", "dependencies", "engines", "type", "sideEffects"):
        assert root[key] == client[key]
    moved = json.dumps(client["exports"]).replace("./dist", "./clients/typescript/dist")
    assert root["exports"] == json.loads(moved)


def test_the_python_client_brings_none_of_the_service(lone_python):
    script = "from importlib.metadata import *; print(*(d.name for d in distributions()))"
    names = set(run(lone_python, "-I", "-c", script).split()) - {"typing_extensions"}
    needed = {"googleapis-common-protos", "grpcio", "protobuf", "standardwebhooks"}
    assert names == {"cardtable-client", *needed}
    assert next(lone_python.parents[1].glob("lib/*/site-packages/cardtable_client/py.typed"))


@pytest.mark.parametrize("example", examples("clients/python/README.md", "python"), ids=["1", "2"])
def test_the_python_readme(lone_python, replicas, example):
    settings = {"SERVER": f"http://{replicas[0].grpc_address}", "API_KEY": api_key()}
    assert re.search(SCORES, run(lone_python, "-I", "-Werror", "-c", example, **settings))


@pytest.mark.parametrize("order", [1, -1])
def test_the_python_client_imports_beside_the_service(order):
    modules = ["cardtable_client as client", "cardtable.wire.gen.service_pb2 as service"][::order]
    script = f"import {', '.join(modules)}; print(client.SeatAssignment is service.SeatAssignment)"
    assert run(sys.executable, "-Werror", "-c", script) == "True\n"

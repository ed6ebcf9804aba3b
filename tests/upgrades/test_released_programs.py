"""Programs written against the release, and its records, with this version's server and command."""

import re
import sys

import pytest

from tests.support.replica import api_key
from tests.support.tables import GAMES, STEADY, new_table
from tests.upgrades import release

SCORES = r"Final scores:( -?\d+){4}\n$"
CURRENT = (sys.executable, "-m", "cardtable")


def test_the_release_is_not_this_checkout():
    script = "import cardtable as a, cardtable_client as b; print(a.__file__, b.__file__)"
    paths = release.run(release.python(), "-I", "-c", script).split()
    assert [path.startswith(str(release.HOME)) for path in paths] == [True, True]
    assert "migrate" not in release.run(*release.cardtable(), "--help")


def test_the_released_baselines_and_dump_are_as_they_were_released():
    release.require_commit(release.ROOT)
    changes = ("git", "diff", "--name-status", "--diff-filter=a", release.COMMIT, "--")
    assert release.run(*changes, "tests/operations/released", cwd=release.ROOT) == ""


def test_a_shallow_clone_is_told_what_it_lacks(tmp_path):
    release.require_commit(release.ROOT)
    release.run("git", "clone", "--depth=1", "--no-checkout", release.ROOT.as_uri(), tmp_path)
    with pytest.raises(pytest.fail.Exception, match="git fetch --unshallow"):
        release.require_commit(tmp_path)


@pytest.mark.parametrize("number", [0, 1], ids=["blocking", "async"])
def test_the_released_python_examples(replicas, number):
    example = release.examples("clients/python/README.md", "python")[number]
    settings = {"SERVER": f"http://{replicas[0].grpc_address}", "API_KEY": api_key()}
    assert re.search(SCORES, release.run(release.python(), "-I", "-c", example, **settings))


def test_the_released_typescript_example(replicas):
    example = release.examples("clients/typescript/README.md", "js")[0]
    settings = {"SERVER": replicas[0].http_url, "API_KEY": api_key()}
    command = ("node", "--input-type=module", "--eval", example)
    assert re.search(SCORES, release.run(*command, cwd=release.node_project(), **settings))


@pytest.fixture(scope="module")
def old(module_servers):
    return release.replica(module_servers, module_servers.redis())


def exported(command, server, game, path):
    table = new_table(server.caller(), game, [STEADY] * 4, {"autoDeal": "0s"}, dealCount=2)
    table.wait_for(lambda view: "result" in view)
    settings = {"SERVER": server.http_url, "API_KEY": api_key()}
    release.run(*command, "export", table.id, "--output", path, **settings)
    return path


@pytest.mark.parametrize("game", GAMES)
def test_a_released_record_verifies(old, game, tmp_path):
    record = exported(release.cardtable(), old, game, tmp_path / "record.json")
    verdict = release.run(*CURRENT, "verify", record)
    assert verdict == release.run(*release.cardtable(), "verify", record)


def test_the_released_command_exports_and_verifies_a_new_table(replicas, tmp_path):
    record = exported(release.cardtable(), replicas[0], GAMES[0], tmp_path / "record.json")
    verdict = release.run(*release.cardtable(), "verify", record)
    assert verdict == release.run(*CURRENT, "verify", record)

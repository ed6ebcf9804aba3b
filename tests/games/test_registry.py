"""The registry is the only list of games: nothing else in the service knows one by name."""

import ast
import re
import tomllib
from pathlib import Path

import pytest

from cardtable.games.registry import GAMES
from cardtable.wire.games.registry import BY_NUMBER, CODECS
from cardtable.wire.gen import table_pb2

ROOT = Path(__file__).parents[2]
SERVICE = ROOT / "service" / "cardtable"
# The registry, and the two files that show a user sample requests.
MAY_NAME_GAMES = ("games/registry.py", "api/openapi/examples.py", "cli/dev.py", "wire/gen/")
# A king is also a card, and one contract avoids it. To make King is a feat, with an SQL column.
OTHER_MEANINGS = {"KING", "NO_KING", "made_king", "madeKing"}


def words_of_code(path):
    """Names, attributes, imports and strings that are single names. Prose may name a game."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        for _, value in ast.iter_fields(node):
            if isinstance(value, str) and re.fullmatch(r"[\w.]+", value):
                yield value


@pytest.mark.parametrize("key", GAMES)
def test_no_code_but_its_own_names_a_game(key):
    allowed = (*MAY_NAME_GAMES, f"games/{key}/", f"bots/{key}/", f"wire/games/{key}.py")
    named = re.compile(rf"(?<![A-Za-z])(?:{key}|{key.upper()})|{key.title()}")
    found = {
        (name, word)
        for path in SERVICE.rglob("*.py")
        if not (name := path.relative_to(SERVICE).as_posix()).startswith(allowed)
        for word in set(words_of_code(path)) - OTHER_MEANINGS
        if named.search(word)
    }
    assert found == set()


@pytest.mark.parametrize("key", GAMES)
def test_import_linter_guards_each_game(key):
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["importlinter"]
    guarded = [set(contract.get("protected_modules", ())) for contract in settings["contracts"]]
    parts = ("games.{}", "bots.{}", "wire.games.{}", "wire.gen.{}_pb2")
    assert {f"cardtable.{part.format(key)}" for part in parts} in guarded


def test_the_api_and_the_registry_have_the_same_games():
    assert {0, *BY_NUMBER} == set(table_pb2.Game.values())
    assert [codec.field for codec in CODECS.values()] == list(GAMES)

"""Nothing that was released has changed, and the checks do notice when it has."""

import json
import shutil
from functools import partial

import pytest

from cardtable.api.openapi.document import document
from cardtable.wire.formats.schemas import outline_of
from tests.operations import baselines, dumps
from tests.operations.baselines import IMAGES, OPENAPI, ROOT, openapi_breaks, proto_breaks
from tests.operations.outlines import outline

FIRST = baselines.RELEASED
RELEASED = json.loads((FIRST / OPENAPI).read_text())
TABLE = "/v1/tables/{tableId}"


@pytest.mark.parametrize(
    ("folder", "file", "field", "planted"),
    [
        ("proto", "cardtable/v1/service.proto", "deal_count = 3;", "deal_count = 93;"),
        ("service/proto", "cardtable/stored/stored.proto", "uint32 version", "string version"),
    ],
)
def test_buf_finds_no_break_but_a_planted_one(tmp_path, folder, file, field, planted):
    copy = shutil.copytree(ROOT / folder, tmp_path / "proto")
    for release in baselines.releases():
        assert proto_breaks(copy, release / IMAGES[folder]) == []
    (copy / file).write_text((copy / file).read_text().replace(field, planted, 1))
    (complaint,) = proto_breaks(copy, FIRST / IMAGES[folder])
    assert file in complaint


def test_the_openapi_document_keeps_what_was_released():
    assert FIRST in baselines.releases()
    for release in baselines.releases():
        assert openapi_breaks(json.loads((release / OPENAPI).read_text()), document()) == []


def test_the_outline_of_format_1_is_that_of_the_released_protos():
    assert outline_of(1) == outline(FIRST)


def test_a_release_is_recorded_once_and_nothing_released_is_written_again(tmp_path):
    baselines.record(tmp_path / "9.9.9")
    assert outline(tmp_path / "9.9.9").keys() >= outline_of(1).keys()
    dump = partial(dumps.make, play=None)
    for write, path in [(baselines.record, tmp_path / "9.9.9"), (dump, dumps.released()[0])]:
        with pytest.raises(SystemExit, match="has been released"):
            write(path)


def _move(parent, old, new):
    parent[new] = parent.pop(old)


def _fields(schemas, name):
    return schemas[name]["properties"]


BREAKS = {
    "/play is gone": lambda paths, _: _move(paths, f"{TABLE}/play", f"{TABLE}/plays"),
    "delete is gone": lambda paths, _: _move(paths[TABLE], "delete", "post"),
    "404 is gone": lambda paths, _: paths[TABLE]["get"]["responses"].pop("404"),
    "was 'Deal'": lambda paths, _: paths[f"{TABLE}/deal"]["post"].update(operationId="Shuffle"),
    "region is a new demand": lambda paths, _: paths[TABLE]["get"]["parameters"].append(
        {"name": "region", "in": "query", "required": True}
    ),
    "title is gone": lambda _, schemas: _move(_fields(schemas, "Problem"), "title", "heading"),
    "was 'integer'": lambda _, schemas: _fields(schemas, "Table")["version"].update(type="string"),
    "lost GAME_KING": lambda _, schemas: schemas["Game"]["enum"].remove("GAME_KING"),
    "requestId is a new demand": lambda _, schemas: schemas["PlayRequest"]["required"].append(
        "requestId"
    ),
}


@pytest.mark.parametrize("complaint", BREAKS)
def test_a_planted_break_of_the_openapi_document_is_found(complaint):
    planted = document()
    BREAKS[complaint](planted["paths"], planted["components"]["schemas"])
    (found,) = openapi_breaks(RELEASED, planted)
    assert complaint in found


def test_additions_and_new_wording_are_no_break():
    grown = document()
    schemas = grown["components"]["schemas"]
    grown["paths"]["/v1/new"] = {"get": {}}
    grown["paths"][TABLE]["get"]["parameters"].insert(0, {"name": "new", "in": "query"})
    schemas["Game"]["enum"].append("GAME_NEW")
    schemas["Table"]["description"] = "Other words."
    _fields(schemas, "PlayRequest")["pattern"] = {"type": "string"}
    assert openapi_breaks(RELEASED, grown) == []

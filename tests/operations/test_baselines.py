"""Nothing that was released has changed, and the checks do notice when it has."""

import json
import shutil

import pytest

from cardtable.api.openapi.document import document
from tests.operations.baselines import IMAGES, OPENAPI, ROOT, openapi_breaks, proto_breaks

RELEASED = json.loads(OPENAPI.read_text())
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
    assert proto_breaks(copy, IMAGES[folder]) == []
    (copy / file).write_text((copy / file).read_text().replace(field, planted, 1))
    (complaint,) = proto_breaks(copy, IMAGES[folder])
    assert file in complaint


def test_the_openapi_document_keeps_what_was_released():
    assert openapi_breaks(RELEASED, document()) == []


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

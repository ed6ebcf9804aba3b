"""The OpenAPI document leaves room for later versions. Tests of this version need it closed."""

import json

import jsonschema_rs

from cardtable.api.openapi.document import document


def with_closed_enums():
    return json.loads(json.dumps(document()).replace('"x-extensible-enum"', '"enum"'))


_SCHEMAS = {
    name: schema | {"additionalProperties": False}
    for name, schema in with_closed_enums()["components"]["schemas"].items()
}


def check(name, value):
    """Validate against a schema, and allow no field or value that the document does not have."""
    root = {"$ref": f"#/components/schemas/{name}", "components": {"schemas": _SCHEMAS}}
    jsonschema_rs.validate(root, value, validate_formats=True)

"""What has been released of the API and the stored schema, and what would break it.

At a release, `python -m tests.operations.baselines VERSION` records them in a folder of that name.
What has been recorded is never written again.
"""

import json
import subprocess
import sys
from pathlib import Path

from cardtable.api.openapi.document import document

ROOT = Path(__file__).parents[2]
RELEASED = Path(__file__).with_name("released")
OPENAPI = "openapi.json"
IMAGES = {"proto": "api.binpb", "service/proto": "stored.binpb"}

_BUF = Path(sys.executable).with_name("buf")
_PROSE = {"description", "summary", "title", "example", "examples", "tags", "info", "deprecated"}
# Each of these narrows what is accepted or changes what is sent, so none may be added later.
_DEMANDS = {"required", "pattern", "minimum", "maximum", "maxLength", "maxItems", "security"}


def releases():
    """A folder for each. The first release's baselines lie in `RELEASED` itself."""
    return [path.parent for path in sorted(RELEASED.rglob(OPENAPI))]


def record(folder):
    if folder.exists():
        sys.exit(f"{folder.name} has been released, and is never recorded again")
    folder.mkdir()
    for protos, image in IMAGES.items():
        _buf("build", ROOT / protos, "--exclude-source-info", "--output", folder / image)
    (folder / OPENAPI).write_text(json.dumps(essence(document()), indent=1, sort_keys=True) + "\n")


def proto_breaks(folder, image):
    """What `buf breaking` says of a folder of protos."""
    result = _buf("breaking", folder, "--against", image, check=False)
    assert result.returncode in (0, 100), result.stderr
    return result.stdout.splitlines()


def openapi_breaks(released, current):
    return list(_breaks(_with_open_enums(released), essence(current), ""))


def _with_open_enums(document):
    """A body's field that refers to an enum takes the same values as a string that lists them."""
    components = document["components"]
    text = json.dumps(components["schemas"])
    for name, schema in components["schemas"].items():
        if "enum" in schema:
            opened = f'"type": "string", "x-extensible-enum": {json.dumps(schema["enum"])}'
            text = text.replace(f'"$ref": "#/components/schemas/{name}"', opened)
    return document | {"components": components | {"schemas": json.loads(text)}}


def essence(node, is_names=False):
    """An OpenAPI document without its prose. Under `properties`, any word is a field's name."""
    if isinstance(node, list):
        return [essence(item) for item in node]
    if not isinstance(node, dict):
        return node
    kept = {key: value for key, value in node.items() if is_names or key not in _PROSE}
    if isinstance(kept.get("parameters"), list):
        kept["parameters"] = {p.get("$ref") or p["name"]: p for p in kept["parameters"]}
    return {
        key: essence(value, key == "properties" and not is_names) for key, value in kept.items()
    }


def _breaks(old, new, path):
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key in new:
                yield from _breaks(value, new[key], f"{path} {key}")
            else:
                yield f"{path} {key} is gone"
        for key in new.keys() - old.keys():
            demanded = key in _DEMANDS and new[key] and not path.endswith(" properties")
            if demanded or (path.endswith(" parameters") and new[key].get("required")):
                yield f"{path} {key} is a new demand"
    elif isinstance(old, list) and isinstance(new, list):
        yield from (f"{path} has lost {item}" for item in old if item not in new)
        if path.endswith("Request required"):
            yield from (f"{path} {item} is a new demand" for item in new if item not in old)
    elif old != new:
        yield f"{path} was {old!r} and is {new!r}"


def _buf(*words, check=True):
    config = {"version": "v2", "breaking": {"use": ["FILE"]}}
    command = [_BUF, *words, "--config", json.dumps(config)]
    return subprocess.run(command, cwd=words[1], capture_output=True, text=True, check=check)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("Name the version that is being released")
    record(RELEASED / sys.argv[1])

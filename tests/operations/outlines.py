"""The outline of a stored format: the numbers of every field and enum value that it can hold."""

import json

from google.protobuf.descriptor_pb2 import FileDescriptorSet
from google.protobuf.descriptor_pool import DescriptorPool

from cardtable.wire.gen import stored_pb2

# The API's types that the store holds, as events or inside fields of `stored.proto`.
_FROM_THE_API = ("TableEvent", "Visibility", "WindowKind", "Combination")


def outline(images):
    """From the descriptor sets of a release's two folders of protos."""
    pool = DescriptorPool()
    for image in images:
        for file in FileDescriptorSet.FromString(image.read_bytes()).file:
            pool.Add(file)
    stored = pool.FindFileByName(stored_pb2.DESCRIPTOR.name).message_types_by_name
    games = [name.removesuffix("Board") for name in stored if name.endswith("Board")]
    waiting = list(stored.values())
    for name in (*_FROM_THE_API, *(f"{game}Rules" for game in games)):
        file = pool.FindFileContainingSymbol(f"cardtable.v1.{name}")
        waiting.append(file.message_types_by_name.get(name) or file.enum_types_by_name[name])
    found = {}
    while waiting:
        part = waiting.pop()
        fields = getattr(part, "fields", ())
        found[part.full_name] = sorted(member.number for member in getattr(part, "values", fields))
        waiting += filter(None, (field.message_type or field.enum_type for field in fields))
    return found


def as_text(found):
    lines = (f"  {json.dumps(name)}: {json.dumps(found[name])}" for name in sorted(found))
    return "{\n" + ",\n".join(lines) + "\n}\n"

"""The outline of a stored format: the numbers of every field and enum value that it can hold.

When a new format is begun, `python -m tests.operations.outlines VERSION` prints the outline of the
one before it, from the baselines of the last release that had it.
"""

import json
import sys

from google.protobuf import descriptor_pool
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from cardtable.wire.gen import event_pb2, stored_pb2
from tests.operations.baselines import IMAGES, RELEASED


def outline(release):
    pool, today = descriptor_pool.DescriptorPool(), descriptor_pool.Default()
    images = (FileDescriptorSet.FromString((release / i).read_bytes()) for i in IMAGES.values())
    for file in {file.name: file for image in images for file in image.file}.values():
        pool.Add(file)

    def named(name):
        file, short = pool.FindFileContainingSymbol(name), name.rpartition(".")[2]
        return file.message_types_by_name.get(short) or file.enum_types_by_name[short]

    stored = pool.FindFileByName(stored_pb2.DESCRIPTOR.name).message_types_by_name
    waiting = [*stored.values(), named(event_pb2.TableEvent.DESCRIPTOR.full_name)]
    games = (name.removesuffix("Board") for name in stored if name.endswith("Board"))
    waiting += (named(f"cardtable.v1.{game}Rules") for game in games)
    found = {}
    while waiting:
        part = waiting.pop()
        fields = getattr(part, "fields", ())
        found[part.full_name] = sorted(member.number for member in getattr(part, "values", fields))
        for field in fields:
            held = today.FindFieldByName(field.full_name).GetOptions().Extensions[stored_pb2.holds]
            if held.startswith("cardtable."):
                waiting.append(named(held))
            elif content := field.message_type or field.enum_type:
                waiting.append(content)
    return found


if __name__ == "__main__":
    found = outline(RELEASED / sys.argv[1])
    print("{", ",\n".join(f'  "{n}": {json.dumps(found[n])}' for n in sorted(found)), "}", sep="\n")

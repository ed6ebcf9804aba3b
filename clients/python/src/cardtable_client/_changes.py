"""Rebuilds the whole table from a compact update."""

from typing import Any

from google.protobuf.message import Message

from .gen.table_pb2 import Table


def rebuilt(held: Table, update: Any) -> Table:
    """The table after a session's or a watch's update. It shares nothing with either argument."""
    table = Table()
    if update.HasField("table"):
        table.CopyFrom(update.table)
        return table
    table.CopyFrom(held)
    if update.events:
        last = update.events[-1]
        if table.HasField("deadline"):
            passed = last.time.ToNanoseconds() - table.server_time.ToNanoseconds()
            table.deadline.FromNanoseconds(table.deadline.ToNanoseconds() + passed)
        table.version = last.version
        table.server_time.CopyFrom(last.time)
    for path in update.cleared:
        _clear(table, path)
    for field, value in update.changes.ListFields():
        mine = getattr(table, field.name)
        if isinstance(value, Message):
            _copy_fields(value, mine)
        elif field.message_type and not field.message_type.GetOptions().map_entry:
            for place, item in enumerate(value):
                _copy_fields(item, mine[place] if place < len(mine) else mine.add())
        elif field.message_type:
            mine.update(value)
        else:
            setattr(table, field.name, value)
    return table


def _copy_fields(source: Message, target: Message) -> None:
    for field, _ in source.ListFields():
        target.ClearField(field.name)
    target.SetInParent()
    target.MergeFrom(source)


def _clear(part: Any, path: str) -> None:
    *steps, last = path.split(".")
    for step in steps:
        if step.isdigit():
            part = part[int(step)]
        elif field := part.DESCRIPTOR.fields_by_camelcase_name.get(step):
            part = getattr(part, field.name)
        else:
            return  # A newer server's field.
    if field := part.DESCRIPTOR.fields_by_camelcase_name.get(last):
        part.ClearField(field.name)

"""The rule for compact updates in docs/sessions.md, on JSON."""

import copy
from datetime import datetime

from google.protobuf.timestamp_pb2 import Timestamp


def rebuilt_json(held, update):
    if "table" in update:
        return update["table"]
    table = copy.deepcopy(held)
    for last in update["events"][-1:]:
        if "deadline" in table:
            deadline, was, now = map(
                datetime.fromisoformat, (table["deadline"], table["serverTime"], last["time"])
            )
            moved = Timestamp()
            moved.FromDatetime(deadline + (now - was))
            table["deadline"] = moved.ToJsonString()
        table |= {"version": last["version"], "serverTime": last["time"]}
    for path in update.get("cleared", ()):
        *steps, name = path.split(".")
        part = table
        for step in steps:
            part = part[int(step) if step.isdigit() else step]
        del part[name]
    for name, value in update["changes"].items():
        if isinstance(value, list):
            items = table.setdefault(name, [])
            items += [{} for _ in value[len(items) :]]
            for item, changes in zip(items, value, strict=False):
                item |= changes
        elif isinstance(value, dict):
            table[name] = table.get(name, {}) | value
        else:
            table[name] = value
    return table

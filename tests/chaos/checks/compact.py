"""Holds each table that was rebuilt from a compact update against one that was sent whole."""

from typing import NamedTuple


class Comparison(NamedTuple):
    count: int
    """How many rebuilt tables had a whole one, at the same cursor, to be compared with."""
    faults: list[str]


def compare(journal):
    """The public part is compared with anybody's, and the rest with that of the same seat."""
    public, own = {}, {}
    for stream in journal.streams:
        for update in stream.updates:
            if not (picture := update.picture).is_rebuilt:
                public[picture.is_json, update.cursor] = picture.public
                own[picture.is_json, update.cursor, stream.seat] = picture.own
    count, faults = 0, []
    for stream in journal.streams:
        for update in stream.updates:
            picture = update.picture
            if picture.is_rebuilt and (key := (picture.is_json, update.cursor)) in public:
                count += 1
                whole = public[key], own.get((*key, stream.seat), picture.own)
                if (picture.public, picture.own) != whole:
                    part = "public" if picture.public != whole[0] else "own"
                    who = f"{stream.name}, seat {stream.seat},"
                    faults.append(f"{who} rebuilt the {part} part wrongly at {update.cursor}")
                    break
    return Comparison(count, faults)

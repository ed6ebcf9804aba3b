"""The cursors of a packed table, which keeps only a part of each mark."""

from cardtable.wire.packed_log import abridged_mark


def with_whole_marks(cursors, journal, last):
    """Each abridged cursor gives way to the one that clients were sent for it, if any was."""
    sent = {last, *(answer.cursor for answer in journal.answers)}
    sent |= {update.cursor for stream in journal.streams for update in stream.updates}
    whole = {abridged(cursor): cursor for cursor in filter(None, sent)}
    return [whole.get(cursor, cursor) for cursor in cursors]


def abridged(cursor):
    version, _, mark = cursor.partition("-")
    return f"{version}-{abridged_mark(bytes.fromhex(mark)).hex()}"

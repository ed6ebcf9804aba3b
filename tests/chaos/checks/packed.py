"""The cursors of a packed table, which keeps only a part of each mark."""

from cardtable.wire.packed_log import abridged_mark


def with_whole_marks(cursors, journal, last):
    """Each abridged cursor gives way to the one that clients were sent for it, if any was."""
    sent = {last, *(answer.cursor for answer in journal.answers)}
    sent |= {update.cursor for stream in journal.streams for update in stream.updates}
    whole = {}
    for cursor in filter(None, sent):
        version, _, mark = cursor.partition("-")
        whole[f"{version}-{abridged_mark(bytes.fromhex(mark)).hex()}"] = cursor
    return [whole.get(cursor, cursor) for cursor in cursors]

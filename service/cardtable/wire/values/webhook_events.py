"""The kinds of webhook that a request asks for."""

from collections.abc import Sequence

from cardtable.errors import invalid, quoted
from cardtable.games.cards import in_words
from cardtable.tables.webhook_events import KINDS


def read_webhook_events(names: Sequence[str]) -> tuple[str, ...]:
    """In one order and without repeats, so that those who ask for the same share a pool."""
    for at, name in enumerate(names):
        if name not in KINDS and name != "table.ended":  # That one is sent in any case.
            detail = f"There is no webhook {quoted(name)}: use {in_words(KINDS, 'or')}"
            raise invalid(f"webhookEvents[{at}]", detail)
    return tuple(kind for kind in KINDS if kind in names)

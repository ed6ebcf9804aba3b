"""Telling the rest of the replica what became of a commit."""

from collections.abc import Callable
from typing import Generic, TypeVar

from cardtable.runtime.commit.snapshots import Committed
from cardtable.runtime.support.error_reporting import report_error
from cardtable.tables.table import Table

T = TypeVar("T")


class Listeners(Generic[T]):
    """By the time they hear, the thing has happened, so a fault in one is only logged."""

    def __init__(self) -> None:
        self._listeners: list[Callable[[T], None]] = []

    def add(self, *listeners: Callable[[T], None]) -> None:
        self._listeners += listeners

    def tell(self, news: T) -> None:
        for listener in self._listeners:
            try:
                listener(news)
            except Exception as error:
                report_error(error)


class CommitListeners:
    def __init__(self) -> None:
        self.committed: Listeners[Committed] = Listeners()
        self.in_doubt: Listeners[str] = Listeners()
        """Given a table that may have changed with no notice to this replica."""
        self.unreachable: Listeners[int] = Listeners()
        """Given a shard that did not take a commit."""
        self.seated: Listeners[Table] = Listeners()
        """Given a table that has, or may have, been stored with people new to it."""

"""Caches of encoded boards, which have an entry in use for each busy table."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

T = TypeVar("T")

MOST_ENTRIES = 4096
CLEARING_INTERVAL = 5.0
"""An entry serves for a few moves, so before long nearly all would be of past positions."""

_clearers: list[Callable[[], None]] = []


def board_cache(function: Callable[..., T]) -> Callable[..., T]:
    cached = lru_cache(maxsize=MOST_ENTRIES)(function)
    _clearers.append(cached.cache_clear)
    return cached


def clear() -> None:
    for clear_one in _clearers:
        clear_one()

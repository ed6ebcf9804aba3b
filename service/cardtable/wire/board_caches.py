"""Caches of encoded boards, which have an entry in use for each busy table."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

T = TypeVar("T")

MOST_ENTRIES = 4096

_clearers: list[Callable[[], None]] = []


def board_cache(function: Callable[..., T]) -> Callable[..., T]:
    cached = lru_cache(maxsize=MOST_ENTRIES)(function)
    _clearers.append(cached.cache_clear)
    return cached


def clear_board_caches() -> None:
    """An entry serves for a few moves, so without this nearly all would be of past positions."""
    for clear in _clearers:
        clear()

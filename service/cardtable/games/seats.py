"""The four seats, numbered in the order of play."""

from typing import TypeAlias, TypeVar

T = TypeVar("T")

BySeat: TypeAlias = tuple[T, ...]

SEATS = (0, 1, 2, 3)


def onward(seat: int) -> tuple[int, ...]:
    """Every seat in the order of play, starting with this one."""
    return SEATS[seat:] + SEATS[:seat]


def with_seat(values: BySeat[T], seat: int, value: T) -> BySeat[T]:
    return (*values[:seat], value, *values[seat + 1 :])


def adding(values: BySeat[int], seat: int, amount: int) -> BySeat[int]:
    return with_seat(values, seat, values[seat] + amount)

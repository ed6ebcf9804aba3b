"""Bit masks by the thousand: each array holds one value for every imagined deal."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

_EXPONENT = 0x7FF << 52


def either(first: Array, second: Array) -> Array:
    """`first or second`, deal by deal."""
    chosen: Array = first | second * (first == 0)
    return chosen


def where(condition: Array, chosen: Array, other: Array) -> Array:
    """`np.where` for whole numbers. It is twice as quick, as it has no branches to mispredict."""
    found: Array = other ^ (chosen ^ other) * condition
    return found


def lowest(masks: Array) -> Array:
    return masks & -masks


def highest(masks: Array) -> Array:
    """The top bit of each mask, which is what a float keeps when its fraction is cleared."""
    exponents = masks.astype(np.float64).view(np.int64) & _EXPONENT
    return exponents.view(np.float64).astype(np.int64)


def position(bits: Array) -> Array:
    """Which bit is set, for masks that have only one."""
    return np.asarray(np.bitwise_count(bits - 1), np.intp)

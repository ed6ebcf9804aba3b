"""How long to try, and how long to wait between tries."""

import random

# How long one try may take, in seconds. The server holds a move for up to 10.
ATTEMPT = 15.0

# Its own generator, so that a program which seeds `random` neither loses jitter nor is disturbed.
_jitter = random.SystemRandom()


def backoff(failures: int) -> float:
    """The pause after this many failures in a row. Jitter spreads out a dead replica's clients."""
    return min(5.0, 0.1 * 2.0 ** min(failures, 10)) * _jitter.uniform(0.5, 1)

"""The secret randomness that the pure layers are given."""

import secrets

from cardtable.games.shuffle import SEED_SIZE


def new_shuffle_seed() -> bytes:
    return secrets.token_bytes(SEED_SIZE)

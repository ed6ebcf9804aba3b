"""A fault counts only if there is evidence that it took effect. Some must have no other."""

import contextlib

from tests.chaos.play.crowd import Stuck, until

LONGEST_HONEST_STALL = 5.0


class NoEffect(Exception):
    pass


def require(evidence, what):
    if not evidence:
        raise NoEffect(f"there is no sign {what}")


async def await_sign(condition, what, **timing):
    try:
        return await until(condition, what, **timing)
    except Stuck:
        raise NoEffect(f"there is no sign {what}") from None


def growth(counter, *keys):
    """A function that says how much these counts, or all of them, have grown from now on."""

    def total():
        return sum(counter[key] for key in keys) if keys else counter.total()

    before = total()
    return lambda: total() - before


@contextlib.asynccontextmanager
async def sparing_the_honest(stage):
    """For a block in which one caller misbehaves. The crowd must not be made to pay for it."""
    crowd = stage.crowd
    refused = growth(crowd.refusals, "STORE_UNAVAILABLE", "OVERLOADED")
    cut = growth(crowd.stream_ends, "BROKEN", "OVERLOADED")
    yield
    await crowd.play_resumes()
    if refused() or cut():
        crowd.spoil(f"{refused()} honest moves were turned away, and {cut()} streams cut")
    # A short run shares its machine with other tests, so it is not timed.
    if crowd.longest_stall > LONGEST_HONEST_STALL and not stage.plan.is_short:
        crowd.spoil(f"an honest table stalled for {crowd.longest_stall:.1f} s")

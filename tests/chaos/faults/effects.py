"""A fault counts only if there is evidence that it took effect."""

from tests.chaos.play.crowd import Stuck, until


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

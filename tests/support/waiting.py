"""Waiting for a condition, and doing several things at once."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

# Generous, because it only runs out when a test is failing anyway.
PATIENCE = 30.0


def wait_until(condition, what=None, *, timeout=PATIENCE, interval=0.02):
    """Return the first true value of `condition()`, or fail the test."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"Waited {timeout:g} s for {what or condition}")
        time.sleep(interval)
    return value


def at_once(actions):
    """Start the actions together, a thread each, and return their results in order."""
    actions = list(actions)
    barrier = threading.Barrier(len(actions))

    def run(action):
        barrier.wait(PATIENCE)
        return action()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))

"""What time it is when Redis's clock may have jumped. Times are in milliseconds.

Every replica confirms the agreement about once a second. While it is that fresh, Redis's clock has
not jumped, and all take their time from it. The first replica to find it stale bridges the gap with
its own monotonic clock, and stores the difference as a correction, which the others then follow.
Only a correction that has lasted is dropped, and that makes the service's own time step.
"""

from cardtable.store.clock import Agreement

FRESH = 2_000
TOLERANCE = 1_000
"""Two clocks that are this close are taken to agree."""
LASTING = 5 * 60_000


def continued(kept: Agreement | None, redis_time: int, own_time: int) -> Agreement:
    """For a replica that has been keeping the service's time, and makes it `own_time`."""
    if kept and _is_fresh(kept, redis_time):
        return _unless_lasted(kept._replace(redis_time=redis_time))
    return _unless_lasted(_bridged(kept or Agreement(0), redis_time, own_time))


def joined(kept: Agreement | None, redis_time: int, machine_time: int) -> Agreement:
    """For a replica that is starting. Its machine's clock only chooses among possible times."""
    if kept is None:
        lead = redis_time - machine_time
        return _stepped(redis_time, lead) if lead > LASTING else Agreement(redis_time)
    if _is_fresh(kept, redis_time):
        return _unless_lasted(kept._replace(redis_time=redis_time))

    # No replica is running. Either time has passed since the last one stopped, or the clock jumped.
    after_a_restart = range(kept.time, kept.time + LASTING)
    if possible := [t for t in (redis_time, redis_time + kept.correction) if t in after_a_restart]:
        time = min(possible, key=lambda time: abs(time - machine_time))
    elif redis_time < kept.time:
        time = machine_time if machine_time in after_a_restart else kept.time
    elif redis_time - max(machine_time, kept.time) > LASTING:
        time = max(machine_time, kept.time)
    else:
        # A long stop, unless both machines' clocks have jumped together.
        return _stepped(redis_time, redis_time - kept.time)
    return _unless_lasted(_bridged(kept, redis_time, time))


def recent_step(agreement: Agreement) -> int:
    """The step that has not lasted yet, or 0."""
    return agreement.step if agreement.time - agreement.step_time < LASTING else 0


def _is_fresh(kept: Agreement, redis_time: int) -> bool:
    return 0 <= redis_time - kept.redis_time <= FRESH


def _bridged(kept: Agreement, redis_time: int, time: int) -> Agreement:
    correction = time - redis_time
    if abs(correction) <= TOLERANCE:
        return kept._replace(redis_time=redis_time, correction=0, correction_time=0)
    if abs(correction - kept.correction) <= TOLERANCE:
        return kept._replace(redis_time=redis_time)
    bridged = kept._replace(redis_time=redis_time, correction=correction, correction_time=time)
    # A recent step forward is being taken back, so it was that step which was the mistake.
    if 0 < correction <= recent_step(bridged) + TOLERANCE:
        return _stepped(redis_time, -correction)
    return bridged


def _unless_lasted(agreement: Agreement) -> Agreement:
    if agreement.correction and agreement.time - agreement.correction_time >= LASTING:
        return _stepped(agreement.redis_time, -agreement.correction)
    return agreement


def _stepped(redis_time: int, step: int) -> Agreement:
    return Agreement(redis_time, step=step, step_time=redis_time)

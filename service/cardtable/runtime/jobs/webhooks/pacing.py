"""How long to wait after a failure: with that webhook, and with all of its tenant's."""

import random
from http import HTTPStatus

from cardtable.runtime.jobs.webhooks.sender import Failure

MINUTE, HOUR = 60_000, 3_600_000
FIRST_PAUSE, LONGEST_PAUSE, GIVE_UP_AFTER = 2_000, 6 * HOUR, 72 * HOUR
JITTER = 0.25
LONGEST_HOLD = HOUR
HOLDS: dict[int | None, tuple[int, int]] = {
    HTTPStatus.GONE: (MINUTE, LONGEST_HOLD),
    HTTPStatus.TOO_MANY_REQUESTS: (1_000, MINUTE // 2),
    HTTPStatus.BAD_GATEWAY: (1_000, MINUTE // 2),
    HTTPStatus.GATEWAY_TIMEOUT: (1_000, MINUTE // 2),
}
"""The statuses that speak of the receiver and not of one webhook: the first and longest hold."""


def retry_pause(failure: Failure, earlier_attempts: int) -> int:
    # Were a 410 meant for one webhook, its early retries would keep holding back all the others.
    least = HOUR if failure.status == HTTPStatus.GONE else 0
    pause = min(max(FIRST_PAUSE << earlier_attempts, failure.retry_after, least), LONGEST_PAUSE)
    return int(pause * random.uniform(1, 1 + JITTER))


class Throttle:
    """Holds back a tenant's webhooks, for longer each time that its receiver asks again."""

    def __init__(self) -> None:
        self._hold = 0
        self._until = 0

    @property
    def is_engaged(self) -> bool:
        """From a receiver's asking for a hold until it next takes a webhook."""
        return self._hold > 0

    def allows(self, now: int) -> bool:
        return now >= self._until

    def succeeded(self) -> None:
        self._hold = 0

    def failed(self, failure: Failure, now: int) -> None:
        first, longest = HOLDS.get(failure.status, (0, 0))
        # Attempts that were under way together count as one.
        grown = self._hold * 2 if self.allows(now) else 0
        hold = max(first, min(grown, longest), min(failure.retry_after, LONGEST_HOLD))
        if hold and now + hold > self._until:
            self._hold, self._until = hold, now + hold

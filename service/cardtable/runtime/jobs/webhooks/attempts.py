"""Trying a webhook, and deciding from the answer when it and its tenant's others are tried next."""

import logging
from collections.abc import Collection
from http import HTTPStatus

from cardtable.runtime.jobs.webhooks.pacing import GIVE_UP_AFTER, Throttle, retry_pause
from cardtable.runtime.jobs.webhooks.sender import REPLY_LIMIT, Sender
from cardtable.runtime.support import metrics
from cardtable.runtime.support.clock import Clock
from cardtable.store.webhooks.outbox import PendingWebhook

log = logging.getLogger(__name__)

LEASE = (REPLY_LIMIT + 5) * 1000


class Attempts:
    """Each outbox has its own, so an answer to a webhook of one never holds back the other."""

    def __init__(self, tenants: Collection[str], sender: Sender, clock: Clock) -> None:
        self._sender = sender
        self._clock = clock
        self._throttles = {tenant: Throttle() for tenant in tenants}

    def allowed(self, now: int) -> list[str]:
        """The tenants that may be sent a webhook."""
        return [tenant for tenant, throttle in self._throttles.items() if throttle.allows(now)]

    def held_back(self) -> list[str]:
        return [tenant for tenant, throttle in self._throttles.items() if throttle.is_engaged]

    def forget_holds(self) -> None:
        self._throttles = {tenant: Throttle() for tenant in self._throttles}

    async def make(
        self, tenant: str, table_id: str, message_id: str, pending: PendingWebhook
    ) -> tuple[int, int] | None:
        """When to try again, and the attempts so far. None if it is delivered or given up."""
        failure = await self._sender.send(tenant, message_id, pending.body, self._clock.now())
        if failure is None:
            metrics.WEBHOOKS.labels("delivered").inc()
            self._throttles[tenant].succeeded()
            return None
        now, attempts, cause = self._clock.now(), pending.attempts + 1, failure.cause
        self._throttles[tenant].failed(failure, now)
        if self._clock.settled_now() - pending.time >= GIVE_UP_AFTER:
            report_giving_up(tenant, table_id, attempts=attempts, error=cause)
            return None
        fields = {"tenant": tenant, "tableId": table_id, "attempts": attempts, "error": cause}
        if failure.status == HTTPStatus.GONE:
            metrics.WEBHOOKS.labels("gone").inc()
            log.error("A webhook's address is gone: its webhooks wait", extra={"fields": fields})
        else:
            metrics.WEBHOOKS.labels("failed").inc()
            log.warning("A webhook was not delivered", extra={"fields": fields})
        return now + retry_pause(failure, pending.attempts), attempts


def report_giving_up(tenant: str, table_id: str, **why: object) -> None:
    metrics.WEBHOOKS.labels("expired").inc()
    fields = {"tenant": tenant, "tableId": table_id, **why}
    log.error("Gave up on a webhook", extra={"fields": fields})

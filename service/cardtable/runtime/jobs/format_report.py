"""Telling the operator that an upgrade is still to be finished."""

import logging

from cardtable.runtime.commit.format_gate import FormatGate
from cardtable.runtime.support import metrics
from cardtable.wire.formats.schemas import NEWEST_FORMAT

log = logging.getLogger(__name__)

INTERVAL = 10.0


class FormatReport:
    def __init__(self, gate: FormatGate) -> None:
        self._gate = gate
        self._was_needed = False

    async def check(self) -> None:
        needed = not await self._gate.allows(NEWEST_FORMAT, migrated=True)
        metrics.MIGRATION_NEEDED.set(needed)
        if needed and not self._was_needed:
            log.warning(
                "Redis has an earlier release's tables, so newer features are off: run "
                "`cardtable migrate` once every replica is upgraded"
            )
        elif self._was_needed and not needed:
            log.info("Redis has been migrated to stored format %d", NEWEST_FORMAT)
        self._was_needed = needed

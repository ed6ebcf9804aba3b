"""Looking over all the shards before a commit to one of them.

A script is atomic within one shard, and a player's tables, or a pool's, lie in any. So a survey
leaves a fencing token under the player's name in every shard, and the commit that follows is stored
only if its own shard still has that token. Of two attempts at once, the one with the later token
either sees the other's commit or has shut it out. No lock is held, so a killed replica delays
nobody.
"""

import asyncio
import random
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from cardtable.runtime.support.clock import Clock
from cardtable.store.connection.client import StoreUnavailable
from cardtable.store.keys import FENCE_SECONDS, SHARDS
from cardtable.store.players.surveys import Query, ShardReport, SurveyStore, fencing_token

LONGEST_PAUSE = 0.2


class Survey(NamedTuple):
    token: bytes
    shards: list[int]
    """Those that answered. The others' tables are out of reach, and do not count."""
    claimed_by: str | None
    lists: list[list[bytes]]
    """For each list that was asked for, its positions in all these shards, the earliest first."""


class Surveyor:
    """Makes the surveys of one request."""

    def __init__(
        self, store: SurveyStore, shards_up: Callable[[], Sequence[int]], clock: Clock
    ) -> None:
        self._store = store
        self._shards_up = shards_up
        self._clock = clock
        self._highest_token = b""
        self._seconds_spent = 0.0

    async def survey(self, query: Query, needed: int | None = None) -> Survey:
        """Only the `needed` shard must answer. With none named, all that are thought to be up."""
        await self._clock.ensure_set()
        while True:
            if self._seconds_spent:
                # Two attempts that kept shutting each other out would never commit.
                await asyncio.sleep(random.uniform(0, min(2 * self._seconds_spent, LONGEST_PAUSE)))
            began = time.monotonic()
            token = fencing_token(self._clock.now(), above=self._highest_token)
            reports = await self._ask(query, token, needed)
            seconds = time.monotonic() - began
            self._seconds_spent += seconds
            self._highest_token = max(token, *(report.token for report in reports.values()))
            # In a longer survey, a rival's token could have come and expired unseen.
            if seconds < FENCE_SECONDS / 2:
                break
        claims = [report.claimed_by for report in reports.values() if report.claimed_by]
        parts = zip(*(report.lists for report in reports.values()), strict=True)
        lists = [sorted(place for places in part for place in places) for part in parts]
        return Survey(token, list(reports), claims[0] if claims else None, lists)

    async def _ask(self, query: Query, token: bytes, needed: int | None) -> dict[int, ShardReport]:
        shards = {*(self._shards_up() or SHARDS), *(() if needed is None else (needed,))}
        asked = (self._store.survey(shard, query, token) for shard in shards)
        answers = await asyncio.gather(*asked, return_exceptions=True)
        reports: dict[int, ShardReport] = {}
        for shard, answer in zip(shards, answers, strict=True):
            if not isinstance(answer, BaseException):
                reports[shard] = answer
            elif needed in (shard, None) or not isinstance(answer, StoreUnavailable):
                raise answer
        return reports

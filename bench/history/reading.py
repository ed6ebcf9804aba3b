"""Reading from a large archive, against reading from one a tenth of its size."""

import asyncio
import contextlib
import random
import statistics
import time
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from typing import Any, NamedTuple

from bench.history.matches import Match, copies, new_players, play_a_match
from bench.load import bare_http
from bench.load.measure import say, spread
from bench.plan import Plan
from bench.rig.postgres import Postgres, postgres
from bench.rig.servers import cardtable
from cardtable.runtime.commit import index_entries
from cardtable.runtime.history.packed_receipts import pack_receipts
from cardtable.wire.formats.schemas import NEWEST_FORMAT
from cardtable.wire.packed_log import pack_log

MATCHES_A_PLAYER = 50
READS_A_ROUND = 60


class Archive(NamedTuple):
    portal: bare_http.Connection
    table_ids: list[str]
    players: Iterator[str]
    """In rotation, or the replica's cache of ended tables would favour the small archive."""


READS: dict[str, Callable[[Archive], str]] = {
    "table": lambda archive: f"/v1/tables/{random.choice(archive.table_ids)}",
    "100_events": lambda archive: (
        f"/v1/tables/{random.choice(archive.table_ids)}/events?afterVersion=500&pageSize=100"
    ),
    "page_of_25": lambda archive: f"/v1/tables?playerId={next(archive.players)}&pageSize=25",
}


async def reading(plan: Plan) -> dict[str, Any]:
    match, sizes = play_a_match("bench"), (plan.archived // 10, plan.archived)
    async with contextlib.AsyncExitStack() as stacks:
        database = stacks.enter_context(postgres())
        archives = []
        for count in sizes:
            name = f"archive{count}"
            url = database.new_database(name)
            stack = await stacks.enter_async_context(cardtable(ARCHIVE_URL=url))
            portal = await bare_http.connect(stack.replicas[0].http_port, stack.api_key)
            await portal.request("GET", "/v1/tables")  # By now it has made the archive's tables.
            say(f"Archiving {count:,} matches")
            filled = await asyncio.to_thread(_fill, database, name, match, count)
            portal.close()
            archives.append((stack, filled))
        small, large = [
            Archive(await bare_http.connect(stack.replicas[0].http_port, stack.api_key), *filled)
            for stack, filled in archives
        ]
        figures: dict[str, Any] = {"matches": sizes}
        for name, path in READS.items():
            await _median_ms(small, large, path)
            times = [await _median_ms(small, large, path) for _ in range(plan.fewer_rounds)]
            figures[f"{name}_ms"] = spread(many for _, many in times)
            figures[f"{name}_large_to_small"] = spread(many / few for few, many in times)
    return figures


def _fill(
    database: Postgres, name: str, match: Match, count: int
) -> tuple[list[str], Iterator[str]]:
    """Writes at full size the two tables that reads use, far faster than a replica would."""
    groups = [new_players() for _ in range(max(1, count // MATCHES_A_PLAYER))]
    log, receipts = pack_log(match.log), pack_receipts(match.receipts)
    table_ids, entries = [], []
    with database.connect(name) as connection, connection.cursor() as cursor:
        # Neither changes what a read does. The first spares writing everything twice.
        cursor.execute("ALTER TABLE packed_tables SET UNLOGGED")
        cursor.execute("ALTER TABLE packed_tables ALTER log SET STORAGE EXTERNAL")
        columns = "table_id, revision, state, entries, log, receipts"
        with cursor.copy(
            f"COPY packed_tables ({columns}) FROM STDIN (FORMAT BINARY)".encode()
        ) as rows:
            rows.set_types(["text", *["bytea"] * 5])
            for copy in islice(copies(match, cycle(groups).__next__), count):
                own = index_entries.entries(copy.table, NEWEST_FORMAT)
                rows.write_row((copy.id, copy.revision, copy.state, b"".join(own), log, receipts))
                table_ids.append(copy.id)
                entries += own
        with cursor.copy("COPY list_entries FROM STDIN (FORMAT BINARY)") as rows:
            for entry in entries:
                rows.write_row((entry,))
        cursor.execute("VACUUM ANALYZE list_entries")
        cursor.execute("ANALYZE packed_tables")
        cursor.execute("CHECKPOINT")
    return table_ids, cycle(group[0] for group in groups)


async def _median_ms(small: Archive, large: Archive, path: Callable[[Archive], str]) -> list[float]:
    """The two take turns, call by call."""
    times: tuple[list[float], list[float]] = ([], [])
    for _ in range(READS_A_ROUND):
        for archive, taken in zip((small, large), times, strict=True):
            began = time.perf_counter()
            reply = await archive.portal.request("GET", path(archive))
            taken.append(1000 * (time.perf_counter() - began))
            assert reply.get("table") or reply.get("events") or len(reply["tables"]) == 25
    return list(map(statistics.median, times))

"""A page of finished King matches, against GetTable of one of them."""

import asyncio
import time
from collections.abc import Sequence
from typing import Any

from bench.load import bare_http
from bench.load.measure import spread
from bench.load.tables import as_portal
from bench.plan import Plan
from bench.rig.servers import Replica, Stack, cardtable

PAGE = 25
LIST = f"/v1/tables?status=finished&pageSize={PAGE}"
BOTS_ALONE = {
    "game": "king",
    "seats": [{"bot": "steady"}] * 4,
    "timing": {"botDelay": "0s", "autoDeal": "0s"},
}
WARM_REPEATS = 40


async def finished_pages(plan: Plan) -> dict[str, Any]:
    """In milliseconds of delay at an idle replica, since CPU is counted too coarsely for one call.

    Each round has two replicas that have read none of the tables, for the first reading.
    """
    async with cardtable(1 + 2 * plan.fewer_rounds) as stack:
        first, *unused = stack.replicas
        await as_portal(
            stack, PAGE, lambda portal: portal.request("POST", "/v1/tables", BOTS_ALONE)
        )
        portal = await bare_http.connect(first.http_port, stack.api_key)
        while len(tables := (await portal.request("GET", LIST))["tables"]) < PAGE:  # noqa: ASYNC110
            await asyncio.sleep(1)
        portal.close()
        gets = [f"/v1/tables/{table['id']}" for table in tables]
        found: dict[str, list[tuple[float, float]]] = {"first_reading": [], "cached": []}
        for lister, getter in zip(unused[::2], unused[1::2], strict=True):
            for name, repeats in (("first_reading", 1), ("cached", WARM_REPEATS)):
                page = await _mean_ms(stack, lister, [LIST] * repeats)
                found[name].append((page, await _mean_ms(stack, getter, gets * repeats)))
    return {
        name: {
            "page_ms": spread(page for page, _ in pairs),
            "get_table_ms": spread(one for _, one in pairs),
            "page_to_get_table": spread(page / one for page, one in pairs),
        }
        for name, pairs in found.items()
    }


async def _mean_ms(stack: Stack, replica: Replica, paths: Sequence[str]) -> float:
    portal = await bare_http.connect(replica.http_port, stack.api_key)
    portal.decodes = False  # That would be the caller's cost, and not the replica's.
    await portal.request("GET", "/v1/tables?status=waiting")
    start = time.perf_counter()
    for path in paths:
        await portal.request("GET", path)
    seconds = time.perf_counter() - start
    portal.close()
    return 1000 * seconds / len(paths)

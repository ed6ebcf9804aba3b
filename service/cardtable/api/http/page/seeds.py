"""Tables in ready-made positions. They stack the deal, so only `cardtable dev` serves them."""

import asyncio
import secrets

from starlette.requests import Request

from cardtable.api import calls
from cardtable.api.http.page.portal import Portal
from cardtable.errors import Reason, Refusal, invalid, quoted
from cardtable.games.seats import SEATS
from cardtable.runtime.service import Service
from cardtable.seeding.catalog import built_in
from cardtable.seeding.loading import Player, load
from cardtable.wire.gen import service_pb2 as pb

LABEL = "page-seed"


class Seeds:
    def __init__(self, service: Service, tenant: str) -> None:
        self._service = service
        self._tenant = tenant

    async def list(self, _: Request) -> object:
        seeds = await asyncio.to_thread(built_in)
        return [{"name": seed.name, "description": seed.description} for seed in seeds.values()]

    async def open(self, request: Request) -> object:
        """Seat the caller where the position is best seen, with the others on autopilot."""
        guest = await self._guest(request)
        name = request.path_params["name"]
        seed = (await asyncio.to_thread(built_in)).get(name)
        if seed is None:
            raise invalid("name", f"No seed is called {quoted(name, 80)}.")
        portal = Portal(self._service, self._tenant, request.scope["request_id"])
        await _close_earlier(portal, guest)
        settings = pb.CreateTableRequest(labels={LABEL: name})
        settings.MergeFrom(seed.settings)
        players = [Player(f"seed-{secrets.token_hex(8)}") for _ in SEATS]
        players[seed.you] = guest
        others = [seat for seat in SEATS if seat != seed.you]
        table = await load(seed._replace(settings=settings), portal.call, players, others)
        return {"tableId": table.id}

    async def _guest(self, request: Request) -> Player:
        credential = calls.bearer(request.headers.get(calls.AUTHORIZATION, ""))
        caller = await self._service.authenticate(credential)
        caller.require_every_table()
        if caller.tenant != self._tenant or caller.player_id is None:
            raise Refusal(Reason.BAD_CREDENTIAL, "Open a seed with a guest's token.")
        return Player(caller.player_id, caller.display_name)


async def _close_earlier(portal: Portal, guest: Player) -> None:
    """Or a look through the seeds would use up the guest's allowance of unfinished tables."""
    page = await portal.call("ListTables", pb.ListTablesRequest(player_id=guest.id))
    for table in page.tables:
        if LABEL in table.labels and not table.HasField("result"):
            await portal.call("CloseTable", pb.CloseTableRequest(table_id=table.id))

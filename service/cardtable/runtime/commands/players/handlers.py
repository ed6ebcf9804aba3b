"""The RPCs that name a player: IssueToken, BanPlayer, UnbanPlayer, RenamePlayer and ErasePlayer."""

import contextlib
from functools import partial

from cardtable.errors import Reason, Refusal, invalid
from cardtable.runtime.access.credentials import Credentials
from cardtable.runtime.access.limits import Admission
from cardtable.runtime.commands.players.banning import Banning
from cardtable.runtime.commands.players.erasure import Erasure
from cardtable.runtime.commands.players.listed_tables import ListedTables, unfinished_lists
from cardtable.runtime.commit.format_gate import FormatGate
from cardtable.runtime.commit.policy import Proposal
from cardtable.runtime.commit.receipts import call_key
from cardtable.runtime.commit.snapshots import Snapshot
from cardtable.runtime.support.clock import Clock
from cardtable.store.connection.client import StoreUnavailable
from cardtable.store.players.bans import COPIES
from cardtable.tables.callers import Caller
from cardtable.tables.people import renaming
from cardtable.wire import requests
from cardtable.wire.gen import service_pb2 as pb
from cardtable.wire.outbound.replies import MessageReply, Reply
from cardtable.wire.values.text import read_ascii, read_display_name, read_player_id
from cardtable.wire.values.times import read_duration, timestamp

PLAYERS_FORMAT = 2
"""A replica of an earlier format knows no bans and no spectators, and indexes no visitors."""
LONGEST_TTL = 3650 * 24 * requests.HOUR


class PlayerHandlers:
    def __init__(
        self,
        credentials: Credentials,
        banning: Banning,
        erasure: Erasure,
        tables: ListedTables,
        gate: FormatGate,
        admission: Admission,
        clock: Clock,
    ) -> None:
        self._credentials = credentials
        self._banning = banning
        self._erasure = erasure
        self._tables = tables
        self._gate = gate
        self._admission = admission
        self._clock = clock

    async def issue_token(self, caller: Caller, request: pb.IssueTokenRequest) -> Reply:
        wanted = requests.read_token_request(request)
        caller.require_portal("issue tokens")
        if wanted.spectate:
            await self._require_migrated("A spectator token")
        token, expires = await self._credentials.issue(caller.tenant, wanted)
        return MessageReply(pb.IssueTokenResponse(token=token, expire_time=timestamp(expires)))

    async def ban(self, caller: Caller, request: pb.BanPlayerRequest) -> Reply:
        player_id = read_player_id(request.player_id, "playerId")
        life = read_duration(request.ttl, "ttl", LONGEST_TTL) if request.HasField("ttl") else None
        if life == 0:
            raise invalid("ttl", "ttl must be more than 0s: leave it out for a ban with no end")
        key = call_key(caller, request.request_id, request)
        caller.require_portal("ban a player")
        await self._require_migrated("BanPlayer")
        count = await self._banning.ban(caller.tenant, player_id, key, life)
        return MessageReply(pb.BanPlayerResponse(table_count=count))

    async def unban(self, caller: Caller, request: pb.UnbanPlayerRequest) -> Reply:
        player_id = read_player_id(request.player_id, "playerId")
        key = call_key(caller, request.request_id, request)
        caller.require_portal("lift a ban")
        await self._require_migrated("UnbanPlayer")
        await self._banning.unban(caller.tenant, player_id, key)
        return MessageReply(pb.UnbanPlayerResponse())

    async def rename(self, caller: Caller, request: pb.RenamePlayerRequest) -> Reply:
        player_id = read_player_id(request.player_id or caller.player_id or "", "playerId")
        if not request.HasField("display_name"):
            raise invalid("displayName", 'displayName is not set: send a name, or "" for none')
        name = read_display_name(request.display_name)
        key = call_key(caller, request.request_id, request)
        if player_id != caller.player_id:
            caller.require_portal("rename another player")
        if caller.display_name:
            raise Refusal(
                Reason.PORTAL_ONLY, "This token has a name, which only the portal may change"
            )
        await self._require_migrated("RenamePlayer")

        async def propose(snapshot: Snapshot) -> Proposal | None:
            change = renaming.rename(snapshot.table, caller, player_id, name)
            return Proposal(change, self._clock.now()) if change else None

        rename = partial(self._tables.change, propose, key=key)
        renamed = await self._tables.in_redis(unfinished_lists(caller.tenant, player_id), rename)
        self._admission.owe(caller, len(renamed))
        return MessageReply(pb.RenamePlayerResponse(table_count=len(renamed)))

    async def erase(self, caller: Caller, request: pb.ErasePlayerRequest) -> Reply:
        player_id = read_player_id(request.player_id, "playerId")
        read_ascii(request.request_id, "requestId")
        caller.require_portal("erase a player")
        await self._gate.require(PLAYERS_FORMAT, "ErasePlayer", migrated=True)
        count = await self._erasure.erase(caller.tenant, player_id)
        return MessageReply(pb.ErasePlayerResponse(table_count=count))

    async def _require_migrated(self, feature: str) -> None:
        """A shard is migrated only when the old replicas are gone, so any that answers will do."""
        *preferred, last = COPIES
        for shard in preferred:
            with contextlib.suppress(StoreUnavailable):
                return await self._gate.require(PLAYERS_FORMAT, feature, shard, migrated=True)
        return await self._gate.require(PLAYERS_FORMAT, feature, last, migrated=True)

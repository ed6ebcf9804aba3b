"""The calls that a portal and a player both have."""

from collections.abc import AsyncIterator, Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any, Self

from google.protobuf.timestamp_pb2 import Timestamp

from ._errors import invalid
from ._live_table import OnState
from ._session import AsyncSession
from ._transport import Transport
from ._update import Update, to_update
from .gen.cards_pb2 import Hand
from .gen.event_pb2 import TableEvent
from .gen.king_pb2 import KingRules
from .gen.sasakki_pb2 import SasakkiRules
from .gen.service_pb2 import Board, GetReplayResponse, SeatAssignment
from .gen.table_pb2 import Bot, Game, Table, TableStatus, Timing, Visibility


def id_of(table: Table | str) -> str:
    if isinstance(table, Table):
        return table.id
    if isinstance(table, str):
        return table
    raise invalid("table", "Name a table, by its id or with the table itself")


class AsyncClient:
    _transport: Transport

    async def create_table(
        self,
        *,
        game: Game.ValueType,
        seats: Iterable[SeatAssignment | Mapping[str, Any]] = (),
        deal_count: int | None = None,
        king_rules: KingRules | Mapping[str, bool] | None = None,
        sasakki_rules: SasakkiRules | Mapping[str, bool] | None = None,
        timing: Timing | Mapping[str, timedelta] | None = None,
        visibility: Visibility.ValueType | None = None,
        managed: bool = False,
        hide_proofs: bool = False,
        labels: Mapping[str, str] | None = None,
        boards: Iterable[Board | Mapping[str, Any]] = (),
        with_join_code: bool = False,
        webhook_events: Iterable[str] = (),
        track_presence: bool = False,
        request_id: str | None = None,
    ) -> Update:
        """Create a table. A player is seated at it, and may fill the other seats only with bots."""
        return await self._change(
            "CreateTable",
            game=game,
            seats=seats,
            deal_count=deal_count,
            king_rules=king_rules,
            sasakki_rules=sasakki_rules,
            timing=timing,
            visibility=visibility,
            managed=managed,
            hide_proofs=hide_proofs,
            with_join_code=with_join_code,
            webhook_events=webhook_events,
            track_presence=track_presence,
            labels=labels,
            boards=boards,
            request_id=request_id,
        )

    async def rematch(self, table: Table | str, *, request_id: str | None = None) -> Update:
        """Play again after a table has ended. A player takes their seat, and a portal seats all."""
        return await self._change("Rematch", table_id=id_of(table), request_id=request_id)

    async def get_table(self, table: Table | str) -> Table:
        """The table as the caller may see it now."""
        found: Table = (await self._transport.call("GetTable", table_id=id_of(table))).table
        return found

    async def list_tables(
        self,
        *,
        game: Game.ValueType | None = None,
        status: TableStatus.ValueType | None = None,
        player_id: str | None = None,
        ended_after: datetime | Timestamp | None = None,
        label: str | None = None,
        page_size: int | None = None,
    ) -> AsyncIterator[Table]:
        """The tables that match, without hands. Pages are fetched as you read.

        `label` is written "key=value", and needs an API key.
        """
        if isinstance(ended_after, datetime):
            # Python reads a naive time as local, and protobuf as UTC.
            ended_after = ended_after.astimezone(UTC)
        filters = {
            "game": game,
            "status": status,
            "player_id": player_id,
            "ended_after": ended_after,
            "label": label,
        }
        wanted = label.partition("=")[::2] if isinstance(label, str) and label else None
        page_token = ""
        while True:
            page = await self._transport.call(
                "ListTables", page_size=page_size, page_token=page_token, **filters
            )
            for table in page.tables:
                # Over gRPC, an earlier release skips the field that it does not know.
                if wanted and table.labels.get(wanted[0]) != wanted[1]:
                    raise invalid("label", "This server cannot list tables by label: upgrade it")
                yield table
            if not (page_token := page.next_page_token):
                return

    async def list_events(
        self,
        table: Table | str,
        *,
        after_version: int = 0,
        deal_number: int | None = None,
        page_size: int = 1000,
    ) -> AsyncIterator[TableEvent]:
        """A table's events so far, or one deal's, oldest first. Pages are fetched as you read."""
        while True:
            page = await self._transport.call(
                "ListEvents",
                table_id=id_of(table),
                after_version=after_version,
                deal_number=deal_number,
                page_size=page_size,
            )
            # Over gRPC, an earlier release skips the field that it does not know.
            if deal_number is not None and not page.HasField("last_version"):
                raise invalid("deal_number", "This server cannot list events by deal: upgrade it")
            for event in page.events:
                after_version = event.version
                yield event
            if not page.events or after_version >= (page.last_version or page.table_version):
                return

    async def get_replay(
        self,
        table: Table | str,
        deal_number: int,
        *,
        attempt: int | None = None,
        without_suggestions: bool = False,
    ) -> GetReplayResponse:
        """A deal that is over: its opening position, and the position after each move.

        `attempt`, from 1, picks one of the void deals that had this number. Default: the latest.
        `without_suggestions` leaves out the strong bot's choices, which are most of the cost.
        """
        replay: GetReplayResponse = await self._transport.call(
            "GetReplay",
            table_id=id_of(table),
            deal_number=deal_number,
            attempt=attempt,
            without_suggestions=without_suggestions,
        )
        return replay

    async def add_bot(
        self,
        table: Table | str,
        bot: Bot.ValueType,
        *,
        seat: int | None = None,
        display_name: str | None = None,
        request_id: str | None = None,
    ) -> Update:
        """Put a bot in an open seat: the lowest, unless `seat` names one."""
        return await self._change(
            "JoinTable",
            table_id=id_of(table),
            bot=bot or Bot.BOT_UNSPECIFIED,  # Without a bot, this request would seat the caller.
            seat=seat,
            display_name=display_name,
            request_id=request_id,
        )

    async def deal(
        self,
        table: Table | str,
        *,
        entropy: str | None = None,
        hands: Iterable[Hand | Mapping[str, Iterable[str]]] = (),
        first_seat: int | None = None,
        request_id: str | None = None,
    ) -> Update:
        """Start the next deal. Given a table, raise STALE_TURN if there has been a deal since."""
        return await self._change(
            "Deal",
            table_id=id_of(table),
            turn_number=table.turn_number if isinstance(table, Table) else None,
            entropy=entropy,
            hands=hands,
            first_seat=first_seat,
            request_id=request_id,
        )

    async def pause_table(self, table: Table | str, *, request_id: str | None = None) -> Update:
        """Stop the clocks and the bots. A player may, if nobody else is at an unmanaged table."""
        return await self._change("PauseTable", table_id=id_of(table), request_id=request_id)

    async def resume_table(self, table: Table | str, *, request_id: str | None = None) -> Update:
        """End a pause. The turn begins afresh."""
        return await self._change("ResumeTable", table_id=id_of(table), request_id=request_id)

    def follow(
        self,
        table: Table | str,
        *,
        cursor: str | None = None,
        on_state: OnState | None = None,
        silence: float = 25,
    ) -> AsyncSession:
        """Open a session. Given a table, its events start after that table; given an id, from now.

        `cursor` resumes after the table that had it. `on_state(state, error)` is told of each
        change of state. After `silence` seconds with no message, the session reconnects.
        """
        if cursor is None:
            cursor = table.cursor if isinstance(table, Table) else ""
        return AsyncSession(self._transport, id_of(table), cursor, silence, on_state)

    async def close(self) -> None:
        """Close the client's sessions and its connection."""
        await self._transport.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self._transport.server}>"

    async def _change(self, rpc: str, **fields: Any) -> Update:
        return to_update(await self._transport.call(rpc, **fields))

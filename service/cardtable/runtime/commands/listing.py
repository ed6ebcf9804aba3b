"""ListTables."""

import base64
from collections.abc import Iterable

from cardtable.errors import invalid
from cardtable.runtime.access.limits import TABLES_A_CALL, Admission
from cardtable.runtime.commit import index_entries
from cardtable.runtime.commit.format_gate import FormatGate
from cardtable.runtime.commit.repository import TableRepository
from cardtable.runtime.commit.snapshots import Snapshot
from cardtable.runtime.history.lookup import ArchiveLookup
from cardtable.store.index import POSITION_SIZE, Index, just_after, position, table_at
from cardtable.store.keys import digest
from cardtable.tables.callers import Caller
from cardtable.tables.table import Status, Table
from cardtable.wire.games.registry import codec_of
from cardtable.wire.requests import TableFilter

SEAL_SIZE = 5


class Listing:
    def __init__(
        self,
        repository: TableRepository,
        index: Index,
        archive: ArchiveLookup,
        gate: FormatGate,
        admission: Admission,
    ) -> None:
        self._repository = repository
        self._index = index
        self._archive = archive
        self._gate = gate
        self._admission = admission

    async def page(
        self, caller: Caller, wanted: TableFilter, size: int, token: str
    ) -> tuple[list[Snapshot], str]:
        """The tables of one page, and the token of the next."""
        after = _read_token(token, wanted) if token else None
        if wanted.label:
            caller.require_portal("list tables by label")
            await self._gate.require(index_entries.LABELS_FORMAT, "Listing by label", migrated=True)
        next_token = ""
        places: list[bytes] = []
        if caller.only_table:
            table_ids = [caller.only_table]
        else:
            if after is None and wanted.ended_after is not None:
                after = just_after(wanted.ended_after)
            places = await self._places(caller, wanted, size + 1, after)
            table_ids = list(dict.fromkeys(map(table_at, places[:size])))
            if len(places) > size:
                next_token = _write_token(places[size - 1], wanted)
        self._admission.spend(caller, len(table_ids) // TABLES_A_CALL)
        # A table may have changed since the index was read, so the filter has the last word.
        found = await self._repository.read_many(table_ids)
        shown = [s for s in found if caller.may_see(s.table) and _matches(s.table, wanted)]
        if places and wanted.ended_after is not None:
            # After a restore of Redis, the archive may list a table under an earlier ending too.
            shown = _in_order_of_ending(shown, places[:size])
        return shown, next_token

    async def _places(
        self, caller: Caller, wanted: TableFilter, count: int, after: bytes | None
    ) -> list[bytes]:
        newest_first = wanted.ended_after is None
        ended = _names(caller, wanted, index_entries.ENDED)
        names = _names(caller, wanted, Status) if newest_first else ended
        in_redis = await self._index.merged(names, count, newest_first=newest_first, after=after)
        return await self._archive.merged_with(
            in_redis, ended, count, newest_first=newest_first, after=after
        )


def _names(caller: Caller, wanted: TableFilter, among: Iterable[Status]) -> list[bytes]:
    by_end = wanted.ended_after is not None
    statuses = [s for s in among if wanted.status in (None, s)]
    if caller.is_portal or wanted.player_id == caller.player_id:
        scopes = [(wanted.player_id, False)]
    else:
        scopes = [(wanted.player_id, True), (caller.player_id, False)]
    return [
        name
        for player_id, public in scopes
        for name in index_entries.names(
            caller.tenant,
            player_id=player_id,
            public=public,
            game=wanted.game,
            statuses=statuses,
            by_end=by_end,
            label=wanted.label,
        )
    ]


def _matches(table: Table, wanted: TableFilter) -> bool:
    if wanted.ended_after is not None and not (
        table.ending and table.ending.time > wanted.ended_after
    ):
        return False
    return (
        wanted.game in (None, codec_of(table.settings.game).number)
        and wanted.status in (None, table.status)
        and (
            wanted.player_id is None
            or table.has_player(wanted.player_id)
            or table.expects(wanted.player_id)
        )
        and (wanted.label is None or wanted.label in table.settings.labels)
    )


def _in_order_of_ending(snapshots: list[Snapshot], places: list[bytes]) -> list[Snapshot]:
    at = {
        position(s.table.ending.time, s.table.settings.id): s for s in snapshots if s.table.ending
    }
    return [at[place] for place in places if place in at]


def _seal(place: bytes, wanted: TableFilter) -> bytes:
    """Catches a token that was mangled, or is used with another filter. It is no secret."""
    status = wanted.status.name if wanted.status else ""
    terms = f"{wanted.game} {status} {wanted.ended_after} {wanted.player_id or ''}"
    return digest(place, terms, *(wanted.label or ()), size=SEAL_SIZE)


def _write_token(place: bytes, wanted: TableFilter) -> str:
    return base64.urlsafe_b64encode(place + _seal(place, wanted)).decode()


def _read_token(token: str, wanted: TableFilter) -> bytes:
    try:
        place = base64.urlsafe_b64decode(token)[:POSITION_SIZE]
    except ValueError:
        place = b""
    if len(place) != POSITION_SIZE or token != _write_token(place, wanted):
        raise invalid(
            "pageToken", "pageToken is not the nextPageToken of a list with these filters"
        )
    return place

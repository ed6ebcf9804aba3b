"""Which lists of the index a table is in. Stored tables depend on these names."""

from collections.abc import Iterable

from cardtable.store.index import list_name, position
from cardtable.store.keys import digest
from cardtable.tables.people.seating import takes_newcomers, visitor_hash
from cardtable.tables.settings import Settings, Visibility
from cardtable.tables.table import Status, Table
from cardtable.wire.games.registry import BY_NUMBER, codec_of
from cardtable.wire.values.enums import STATUSES

ENDED = (Status.FINISHED, Status.ABANDONED)
LABELS_FORMAT = 2
"""A replica of an earlier format drops the entries for labels whenever it commits."""
VISITORS_UNKNOWN = list_name("visitors unknown")
"""Tables of the first release, of any tenant, whose log alone tells who has come and gone."""


def names(
    tenant: str,
    *,
    player_id: str | None = None,
    public: bool = False,
    game: int | None = None,
    statuses: Iterable[Status],
    by_end: bool = False,
    label: tuple[str, str] | None = None,
) -> list[bytes]:
    """There is a list for every filter, so that no page has to skip over tables.

    The exception is a label with a player, whose lists would make a table's entries five times as
    many. For that filter these are the player's lists.
    """
    whose = (player_id or "",) if player_id or label is None else ("", *label)
    return [
        list_name(tenant, *whose, bytes((public, by_end, number, STATUSES.number(status))))
        for status in statuses
        for number in (BY_NUMBER if game is None else (game,))
    ]


def pool_key(settings: Settings) -> bytes:
    """The same for all who quick-join with the same wishes."""
    codec = codec_of(settings.game)
    rules = codec.rules(settings.game).SerializeToString(deterministic=True)
    terms = [settings.pool_terms] if settings.pool_terms else []
    return digest(settings.tenant, str(codec.number), rules, settings.pool or "", *terms)


def waiting_list(pool: bytes, player_id: str = "") -> bytes:
    return list_name("waiting", pool, player_id)


def join_code_list(tenant: str, code: str) -> bytes:
    """The one unfinished table that has this code."""
    return list_name("join code", tenant, code)


def unfinished_list(tenant: str, player_id: str) -> bytes:
    """The tables that count towards a player's limit."""
    return list_name("unfinished", tenant, player_id)


def visitor_list(tenant: str, visitor: bytes) -> bytes:
    """The tables whose events name a player, and whose seats do not. It takes a `visitor_hash`."""
    return list_name("visitor", tenant, visitor)


def entries(table: Table, stored_format: int) -> list[bytes]:
    settings, status = table.settings, table.status
    anyone_and_players = ["", *filter(None, (s.player_id or s.reserved_for for s in table.seats))]
    times = {False: settings.create_time} | ({True: table.ending.time} if table.ending else {})
    scopes: list[tuple[str, bool, tuple[str, str] | None]] = [
        (player_id, public, None)
        for player_id in anyone_and_players
        for public in {False, settings.visibility is Visibility.PUBLIC}
    ]
    if stored_format >= LABELS_FORMAT:
        scopes += (("", False, label) for label in settings.labels)
    found = [
        name + position(time, settings.id)
        for player_id, public, label in scopes
        for by_end, time in times.items()
        for name in names(
            settings.tenant,
            player_id=player_id,
            public=public,
            game=codec_of(settings.game).number,
            statuses=(status,),
            by_end=by_end,
            label=label,
        )
    ]
    place = position(settings.create_time, settings.id)
    found += (unfinished_list(settings.tenant, player_id) + place for player_id in _present(table))
    if settings.join_code and not table.ending:
        found.append(join_code_list(settings.tenant, settings.join_code) + place)
    if stored_format >= LABELS_FORMAT:
        found += (name + place for name in _visitor_lists(table))
    if settings.pool is not None and not (table.deal or table.ending):
        # Its own players find it even when it is full, so that a double tap takes no second seat.
        is_open = status is Status.WAITING and takes_newcomers(table) and not table.pause
        pool, finders = pool_key(settings), anyone_and_players[0 if is_open else 1 :]
        found += (waiting_list(pool, player_id) + place for player_id in finders)
    return found


def may_differ(before: Table, after: Table) -> bool:
    """Whether the two can have different entries. During a deal, few changes can cause that."""
    if not (before.turn and after.turn) or before.settings is not after.settings:
        return True
    if before.seat_changes_by is not after.seat_changes_by:
        return True
    return before.seats is not after.seats and _occupants(before) != _occupants(after)


def _visitor_lists(table: Table) -> list[bytes]:
    if table.seat_changes_by is None:
        return [VISITORS_UNKNOWN] if table.seat_changes else []
    seated = {visitor_hash(seat.player_id) for seat in table.seats}
    tenant = table.settings.tenant
    return [visitor_list(tenant, who) for who, _ in table.seat_changes_by if who not in seated]


def _occupants(table: Table) -> list[tuple[str, bool]]:
    return [(seat.player_id, seat.left) for seat in table.seats]


def _present(table: Table) -> list[str]:
    return [] if table.ending else table.people

"""Checking a record by playing its match again."""

from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from cardtable.errors import Refusal
from cardtable.games.cards import Cards
from cardtable.games.seats import SEATS, BySeat
from cardtable.records.causes import PORTAL, redeal, redo
from cardtable.records.faults import Fault, difference
from cardtable.records.hands import possible_hands, proof_in, proven_hands
from cardtable.records.record import Record
from cardtable.tables.settings import Settings
from cardtable.tables.table import Change, Table
from cardtable.wire.encoding.pieces import BINARY
from cardtable.wire.games.registry import CODECS
from cardtable.wire.gen import service_pb2, table_pb2
from cardtable.wire.gen.event_pb2 import Dealt, TableEvent
from cardtable.wire.outbound.events import encode_events, without_proof
from cardtable.wire.outbound.views import Views
from cardtable.wire.requests import read_settings
from cardtable.wire.values.cursors import NOWHERE

# What the events determine. The rest of a table is its settings, names and clocks.
_CHECKED = (
    *("version", "status", "deal_number", "turn_number", "deal_results", "result", "seats"),
    *("to_act", "paused", "commitment"),
    *(codec.field for codec in CODECS.values()),
)


class CheckedDeal(NamedTuple):
    dealt: Dealt
    has_proof: bool


def verify(record: Record) -> list[CheckedDeal]:
    """Raises a `Fault` for the first thing that is wrong."""
    if not record.events or not record.events[0].HasField("table_created"):
        raise Fault("event 1: a table's events start with tableCreated")
    replay = _Replay(record)
    starts = [at for at, event in enumerate(record.events) if event.HasField("dealt")]
    bounds = [*starts, len(record.events)]
    table = replay.run(Table(_settings(record.table), b""), bounds[0])
    deals = []
    for start, stop in pairwise(bounds):
        table = replay.deal(table, stop)
        has_proof = proof_in(record.events[start:stop]) is not None
        deals.append(CheckedDeal(record.events[start].dealt, has_proof))
    _check_reseeding(record.events)
    _check_redeals([record.events[at] for at in starts])
    _compare_tables(record.table, table, deals[-1].dealt.commitment if deals else "")
    return deals


class _Replay:
    """A table's `version` is the number of events that have been found sound."""

    def __init__(self, record: Record) -> None:
        self._events = record.events
        # No time can be checked, and the only one that a replay repeats is that of the end.
        ends = (e.table_ended.result.end_time for e in record.events if e.HasField("table_ended"))
        self._now = next((end.ToMilliseconds() for end in ends), 0)

    def deal(self, table: Table, stop: int) -> Table:
        """Replay from a `dealt` up to the next."""
        game, events = table.settings.game, self._events[table.version : stop]
        dealt, proof = events[0].dealt, proof_in(events)
        if proof is not None:
            try:
                hands = proven_hands(game, dealt, proof)
            except (Fault, Refusal) as error:
                raise self._fault(table.version, error) from None
            return self.run(table, stop, hands, b"" if dealt.stacked else bytes.fromhex(proof.seed))
        faults = []
        for hands in possible_hands(game, events):
            try:
                return self.run(table, stop, hands)
            except Fault as fault:
                faults.append(fault)
        raise max(faults, key=lambda fault: fault.position)

    def run(
        self, table: Table, stop: int, hands: BySeat[Cards] = (), shuffle_seed: bytes = b""
    ) -> Table:
        while (at := table.version) < stop:
            event = self._numbered(at)
            if event.WhichOneof("kind") is None:
                table = replace(table, version=at + 1)
                continue
            try:
                if table.ending:
                    raise Fault("the table had already ended")
                if event.HasField("dealt"):
                    change = redeal(table, event.dealt, hands, shuffle_seed)
                else:
                    change = redo(table, event, self._now)
                if not change.events:
                    raise Fault("nothing before it leads to this")
            except (Fault, Refusal) as error:
                raise self._fault(at, error) from None
            table = self._confirm(change, at)
        return table

    def _confirm(self, change: Change, at: int) -> Table:
        """Find the change's events in the record, from this position on."""
        settings = change.table.settings
        for encoded in encode_events(settings.game, change.events, at, 0):
            expected = TableEvent.FromString(encoded)
            expected.ClearField("time")
            while at < len(self._events) and self._numbered(at).WhichOneof("kind") is None:
                at += 1
            if at == len(self._events):
                raise Fault(f"event {at + 1}: the record stops where {_kind(expected)} is due", at)
            recorded = self._events[at]
            if _kind(recorded) != _kind(expected):
                raise self._fault(at, f"{_kind(expected)} is due here")
            if proof_in([expected]) is not None and proof_in([recorded]) is None:
                if not settings.hide_proofs:
                    raise self._fault(at, "its proof is missing, at a table that hides none")
                expected.ParseFromString(without_proof(expected.SerializeToString()))
            expected.version = recorded.version
            if recorded.HasField("time"):
                expected.time.CopyFrom(recorded.time)
            if wrong := difference(recorded, expected):
                raise self._fault(at, wrong)
            at += 1
        # The limit on seat changes guards a server, and is no rule of the game.
        return replace(change.table, version=at, seat_changes=0)

    def _numbered(self, at: int) -> TableEvent:
        event = self._events[at]
        if event.version != at + 1:
            found = f"event {event.version} stands in its place"
            raise Fault(f"event {at + 1}: it is missing or out of order, and {found}", at)
        return event

    def _fault(self, at: int, cause: Exception | str) -> Fault:
        event = self._events[at]
        what = str(cause)
        if isinstance(cause, Refusal):
            what = f'the rules refuse it with {cause.reason.name}, "{cause.detail}"'
        who = f" by seat {event.moved.seat}" if event.HasField("moved") else ""
        return Fault(f"event {at + 1} ({_kind(event)}{who}): {what}", at)


def _check_reseeding(events: list[TableEvent]) -> None:
    """Unless it is stacked, the next deal must use the shuffle seed that was announced."""
    announced = None
    for at, event in enumerate(events):
        if event.HasField("reseeded"):
            announced = event
        elif announced and event.HasField("dealt"):
            if event.dealt.commitment not in ("", announced.reseeded.next_commitment):
                wrong = f"its commitment is not the one that event {announced.version} announced"
                raise Fault(f"event {at + 1} (dealt): {wrong}", at)
            announced = None


def _check_redeals(deals: list[TableEvent]) -> None:
    """A void deal's proof gives its shuffle seed away, so the redeal must have another."""
    for void, event in pairwise(deals):
        is_redeal = event.dealt.deal_number == void.dealt.deal_number
        if is_redeal and event.dealt.commitment == void.dealt.commitment != "":
            wrong = "it has the commitment of the void deal before it"
            raise Fault(f"event {event.version} (dealt): {wrong}", event.version - 1)


def _kind(event: TableEvent) -> str:
    return str(event.DESCRIPTOR.fields_by_name[event.WhichOneof("kind") or ""].json_name)


def _settings(table: table_pb2.Table) -> Settings:
    rules = {f"{codec.field}_rules" for codec in CODECS.values()}
    request = service_pb2.CreateTableRequest(
        game=table.game,
        deal_count=table.deal_count,
        hide_proofs=table.hide_proofs,
        track_presence=table.track_presence,
        **{field.name: value for field, value in table.ListFields() if field.name in rules},
    )
    try:
        return read_settings(request)
    except Refusal as refusal:
        raise Fault(f"the table: {refusal.detail}") from None


def _compare_tables(recorded: table_pb2.Table, table: Table, commitment: str) -> None:
    replayed = table_pb2.Table.FromString(Views(table, NOWHERE).piece(BINARY, PORTAL, 0))
    replayed.commitment = commitment
    for seat, shown in zip(replayed.seats, recorded.seats, strict=False):
        seat.display_name = shown.display_name
        if shown.HasField("reserved_for") and not (seat.player_id or seat.bot):
            seat.reserved_for = shown.reserved_for
    if table.deal:
        # Without a proof the replay's hands are only partial, so count what has left them.
        size = table.settings.game.pack.bit_count() // len(SEATS)
        for seat, dealt, hand in zip(
            replayed.seats, table.deal.dealt, table.deal.hands, strict=True
        ):
            seat.card_count = size - (dealt & ~hand).bit_count()
    for name in _CHECKED:
        if wrong := difference(_only(name, recorded), _only(name, replayed)):
            raise Fault(f"the table: {wrong}")


def _only(name: str, table: table_pb2.Table) -> table_pb2.Table:
    return table_pb2.Table(**{f.name: value for f, value in table.ListFields() if f.name == name})

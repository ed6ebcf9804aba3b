"""The part of a view that changes only when a deal begins or ends."""

from typing import Any

from msgspec import Struct

from cardtable.games.game import DealResult, totals
from cardtable.games.shuffle import commitment
from cardtable.tables.settings import Settings
from cardtable.wire.encoding.pieces import Encoding, Field
from cardtable.wire.games.registry import codec_of, result_message
from cardtable.wire.gen import table_pb2 as pb
from cardtable.wire.outbound.seat_views import SeatViews
from cardtable.wire.values.enums import VISIBILITIES
from cardtable.wire.values.times import timestamp, timing_message

DEAL_RESULTS = Field(pb.Table, "deal_results")
COMMITMENT, NEXT_COMMITMENT = Field(pb.Table, "commitment"), Field(pb.Table, "next_commitment")


class Basis(Struct, frozen=True, gc=False):
    """All that `Settled` is shown of a table, so it holds for any table with an equal basis."""

    settings: Settings
    results: tuple[DealResult, ...]
    shuffle_seed: bytes
    next_shuffle_seed: bytes


class Settled:
    def __init__(self, basis: Basis, previous: "Settled | None") -> None:
        self.basis = basis
        self.scores = totals(basis.results)
        self._pieces: dict[Encoding, bytes] = {}
        self._seats: dict[Encoding, list[SeatViews]] = {}
        # The settings and the lines of the score sheet, once encoded, hold for later deals too.
        self._fixed: dict[Encoding, tuple[bytes, tuple[bytes, ...]]] = {}
        if (
            previous
            and previous.basis.settings == basis.settings
            and previous.basis.results == basis.results[: len(previous.basis.results)]
        ):
            self._fixed = dict(previous._fixed)

    def piece(self, encoding: Encoding) -> bytes:
        if encoding not in self._pieces:
            self._pieces[encoding] = self._encode(encoding)
        return self._pieces[encoding]

    def seats(self, encoding: Encoding) -> list[SeatViews]:
        if encoding not in self._seats:
            settings = self.basis.settings
            self._seats[encoding] = [
                SeatViews(encoding, settings, *seat) for seat in enumerate(self.scores)
            ]
        return self._seats[encoding]

    def _encode(self, encoding: Encoding) -> bytes:
        basis = self.basis
        settings, lines = self._fixed.get(encoding) or (_settings(encoding, basis.settings), ())
        for number, result in enumerate(basis.results[len(lines) :], len(lines) + 1):
            line = result_message(basis.settings.game, number, result)
            lines += (encoding.item(DEAL_RESULTS, encoding.piece(line)),)
        self._fixed[encoding] = settings, lines
        pieces = (
            settings,
            encoding.repeated(DEAL_RESULTS, lines),
            encoding.text(COMMITMENT, commitment(basis.shuffle_seed)),
            encoding.text(NEXT_COMMITMENT, commitment(basis.next_shuffle_seed)),
        )
        return encoding.separator.join(pieces)


def _settings(encoding: Encoding, settings: Settings) -> bytes:
    codec = codec_of(settings.game)
    fields: dict[str, Any] = {
        "id": settings.id,
        "game": codec.number,
        "deal_count": settings.deal_count,
        f"{codec.field}_rules": codec.rules(settings.game),
        "timing": timing_message(settings.timing),
        "visibility": VISIBILITIES.number(settings.visibility),
        "managed": settings.managed,
        "hide_proofs": settings.hide_proofs,
        "create_time": timestamp(settings.create_time),
        "track_presence": settings.track_presence or None,
        "previous_table_id": settings.previous_table_id or None,
    }
    return encoding.piece(pb.Table(**fields), tuple(fields))

"""Why a call is refused. `proto/cardtable/v1/error.proto` documents each reason."""

from enum import Enum, auto


class Reason(Enum):
    INVALID_REQUEST = auto()
    INVALID_CARD = auto()
    BAD_CREDENTIAL = auto()
    TOKEN_EXPIRED = auto()
    NOT_SEATED = auto()
    PORTAL_ONLY = auto()
    TABLE_NOT_FOUND = auto()
    WRONG_GAME = auto()
    WRONG_PHASE = auto()
    TABLE_ENDED = auto()
    NOT_YOUR_TURN = auto()
    CARD_NOT_IN_HAND = auto()
    TABLE_FULL = auto()
    SEAT_TAKEN = auto()
    ALREADY_SEATED = auto()
    CONTRACT_NOT_AVAILABLE = auto()
    MUST_FOLLOW_SUIT = auto()
    MUST_PLAY_PENALTY_CARD = auto()
    MUST_TRUMP = auto()
    MUST_RAISE_TRUMP = auto()
    LEAD_NOT_ALLOWED = auto()
    NOT_A_COMBINATION = auto()
    DOES_NOT_BEAT = auto()
    MUST_LEAD = auto()
    CANNOT_INTERRUPT = auto()
    CANNOT_REVEAL = auto()
    STALE_TURN = auto()
    REQUEST_ID_REUSED = auto()
    REQUEST_TOO_LARGE = auto()
    RATE_LIMITED = auto()
    TOO_MANY_TABLES = auto()
    STORE_UNAVAILABLE = auto()
    OVERLOADED = auto()
    SHUTTING_DOWN = auto()
    INTERNAL = auto()
    ROUTE_NOT_FOUND = auto()
    METHOD_NOT_ALLOWED = auto()
    IDENTITY_PROVIDER_UNAVAILABLE = auto()
    MIGRATION_NEEDED = auto()
    READ_ONLY = auto()
    PLAYER_BANNED = auto()
    TABLE_PAUSED = auto()
    CANNOT_CLAIM_REDEAL = auto()


class Refusal(Exception):
    """A call that cannot be honoured.

    `detail` is for the caller alone and may name their cards, so it is kept out of `str()` and with
    that out of logs and traces.
    """

    def __init__(self, reason: Reason, detail: str, **metadata: str) -> None:
        super().__init__(reason.name)
        self.reason = reason
        self.detail = detail
        self.metadata = metadata


def invalid(field: str, detail: str) -> Refusal:
    return Refusal(Reason.INVALID_REQUEST, detail, field=field)


def quoted(text: str, most: int = 40) -> str:
    """A caller's text, made short and printable enough to repeat in a refusal."""
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[:most])
    return f'"{shown}…"' if len(text) > most else f'"{shown}"'

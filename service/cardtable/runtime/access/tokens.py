"""The claims that every player token has, whoever signed it."""

import contextlib
import math
from typing import Any

from jwt.types import Options

from cardtable.errors import Reason, Refusal
from cardtable.tables.callers import Caller
from cardtable.wire.values.text import clean_display_name, read_player_id

# PyJWT would judge them by this machine's clock, which may be wrong.
LEAVE_TIMES_TO_US: Options = {"verify_exp": False, "verify_nbf": False, "verify_iat": False}
ISSUER_CLOCK_LEEWAY = 60_000


def bad_token(why: str) -> Refusal:
    return Refusal(Reason.BAD_CREDENTIAL, f"This token is not accepted: {why}")


def caller_from_claims(tenant: str, claims: dict[str, Any], now: int) -> Caller:
    player_id, name = claims.get("sub"), claims.get("name")
    try:
        player_id = read_player_id(player_id if isinstance(player_id, str) else "", "sub")
    except Refusal as refusal:
        raise bad_token(refusal.detail) from None
    if "nbf" in claims and _time(claims, "nbf") > now + ISSUER_CLOCK_LEEWAY:
        raise bad_token("it is not valid yet")
    display_name = clean_display_name(name) if isinstance(name, str) else ""
    expires, issued = _time(claims, "exp"), 0
    with contextlib.suppress(Refusal):  # Only a player who has been banned needs it.
        issued = _time(claims, "iat" if "iat" in claims else "nbf")
    return Caller(tenant, False, player_id, display_name, expire_time=expires, issue_time=issued)


def _time(claims: dict[str, Any], name: str) -> int:
    seconds = claims.get(name)
    if not isinstance(seconds, int | float) or not abs(seconds) < 10**12:
        raise bad_token(f"its {name} is not a time")
    return math.floor(seconds * 1000)

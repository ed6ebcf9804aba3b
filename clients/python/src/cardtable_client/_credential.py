"""An API key or a token, kept out of reprs and errors."""

import asyncio
import base64
import inspect
import json
import re
from collections.abc import Awaitable, Callable

from ._errors import CardTableError
from ._retry import ATTEMPT

Token = str | Callable[[], str | Awaitable[str]]


class Credential:
    def __init__(self, source: Token, player_id: str = "") -> None:
        self._source = source if callable(source) else _checked(source)
        self._player_id = player_id
        self._value = ""
        self._fetching = asyncio.Lock()

    @property
    def renewable(self) -> bool:
        return callable(self._source)

    def acting_as(self, player_id: str) -> "Credential":
        return Credential(self._source, player_id)

    async def get(self) -> str:
        """Calls that overlap share one request for a token."""
        if not callable(self._source):
            return self._source
        async with self._fetching:
            if not self._value:
                self._value = _checked(await _fetch(self._source))
            return self._value

    def discard(self, value: str) -> None:
        """Make the next `get` ask for a fresh token, unless this one was already replaced."""
        if value == self._value:
            self._value = ""

    def may_cure(self, error: CardTableError) -> bool:
        """Whether a fresh token may cure this refusal."""
        return self.renewable and error.reason in ("TOKEN_EXPIRED", "BAD_CREDENTIAL")

    def metadata(self, value: str) -> tuple[tuple[str, str], ...]:
        player = (("cardtable-player", self._player_id),) if self._player_id else ()
        return (("authorization", f"Bearer {value}"), *player)


async def _fetch(source: Callable[[], str | Awaitable[str]]) -> str:
    try:
        async with asyncio.timeout(ATTEMPT):
            token = source()
            return await token if inspect.isawaitable(token) else token
    except CardTableError:
        raise
    except Exception as cause:
        raise CardTableError("TOKEN_UNAVAILABLE", "The token function failed") from cause


def _checked(value: object) -> str:
    """gRPC would refuse bad metadata too, but with its value in the error."""
    if isinstance(value, str) and re.fullmatch(r"[ -~]+", value.strip()):
        return value.strip()
    raise CardTableError(
        "BAD_CREDENTIAL",
        "An API key or a token must be a non-empty string of printable ASCII characters",
    )


def expiry(token: str) -> float:
    """When a token expires, in seconds by the server's clock. Zero if it does not say."""
    try:
        return float(json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))["exp"])
    except (ValueError, LookupError, TypeError):
        return 0

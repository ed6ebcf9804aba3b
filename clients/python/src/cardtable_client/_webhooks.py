"""Checking and reading a webhook."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol

import standardwebhooks
from google.protobuf.json_format import ParseDict, ParseError
from standardwebhooks.webhooks import EmptyWebhookSecretError

from ._errors import CardTableError, invalid
from .gen.table_pb2 import Table


class HasItems(Protocol):
    def items(self) -> Iterable[tuple[Any, Any]]: ...


@dataclass(frozen=True)
class Webhook:
    """A message from cardtable, whose signature has been checked."""

    id: str
    """The same in every attempt to deliver this message."""
    type: str
    """`table.ended`, `deal.finished`, `turn.started` or `player.left`. Ignore any other."""
    time: datetime
    """When it happened."""
    table: Table
    """As the portal would have seen it then. Empty if a newer kind of webhook has none."""
    seat: int | None
    """Whose turn it is, or who left."""
    player_id: str | None
    """The player of that seat."""
    data: Mapping[str, Any]
    """The body's `data` as it came, with any field that this client does not know."""


def verify_webhook(
    body: bytes | str, headers: HasItems | Iterable[tuple[Any, Any]], secret: str | Iterable[str]
) -> Webhook:
    """Read a request to your webhook address, or raise BAD_WEBHOOK if it is not to be trusted.

    `body` is the raw body. `headers` are as your framework has them: a mapping, a WSGI environ or
    ASGI's pairs. `secret` is the tenant's "whsec_…", or several of them.
    """
    if not isinstance(body, bytes | bytearray | memoryview | str):
        raise invalid("body", "Pass the raw body: JSON that has been parsed cannot be verified")
    found, why = _webhook_headers(headers), ""
    for verifier in _verifiers(secret):
        try:
            verifier.verify(body, found, json_parse=False)
        except (standardwebhooks.WebhookVerificationError, UnicodeError) as error:
            why = str(error)
        else:
            return _read(found["webhook-id"], body if isinstance(body, str) else bytes(body))
    raise CardTableError("BAD_WEBHOOK", why)


def _verifiers(secret: str | Iterable[str]) -> list[standardwebhooks.Webhook]:
    wrong = invalid("secret", 'A webhook secret is "whsec_" and then base64, with no tenant name')
    secrets = [secret] if isinstance(secret, str) else list(secret or ())
    if not secrets or not all(isinstance(each, str) and ":" not in each for each in secrets):
        raise wrong
    try:
        return [standardwebhooks.Webhook(each.strip()) for each in secrets]
    except (ValueError, EmptyWebhookSecretError):
        raise wrong from None


def _webhook_headers(headers: HasItems | Iterable[tuple[Any, Any]]) -> dict[str, str]:
    found: dict[str, list[str]] = {}
    for given, value in headers.items() if hasattr(headers, "items") else headers:
        name = _text(given).lower().replace("_", "-").removeprefix("http-")
        if name.startswith("webhook-"):
            found.setdefault(name, []).extend(map(_text, value if type(value) is list else [value]))
    # A proxy may have joined repeated headers with commas.
    return {
        name: " ".join(values).replace(",v1,", " v1,").replace(", ", " ")
        for name, values in found.items()
    }


def _text(value: object) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)


def _read(message_id: str, body: bytes | str) -> Webhook:
    try:
        message = json.loads(body)
        data = message["data"]
        return Webhook(
            message_id,
            message["type"],
            datetime.fromisoformat(message["timestamp"]),
            ParseDict(data.get("table", {}), Table(), ignore_unknown_fields=True),
            data.get("seat"),
            data.get("playerId"),
            data,
        )
    except (ValueError, LookupError, TypeError, AttributeError, ParseError) as cause:
        raise CardTableError("BAD_WEBHOOK", "The body is not a cardtable webhook") from cause

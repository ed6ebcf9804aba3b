"""Guest sign-in.

A guest's id is the hash of a secret that their browser keeps. So nothing is stored, any replica
knows a returning guest, and nobody can choose an id.
"""

import hashlib
import re
import secrets

import msgspec
from starlette.requests import Request

from cardtable.api.http.page.portal import Portal
from cardtable.errors import Reason, Refusal, invalid, quoted
from cardtable.runtime.service import Service
from cardtable.wire.gen.service_pb2 import IssueTokenRequest

MAX_BODY_BYTES = 2048
_FIELDS = ("secret", "displayName")
_SECRET = re.compile("[0-9a-f]{64}")


class Guests:
    def __init__(self, service: Service, tenant: str) -> None:
        self._service = service
        self._tenant = tenant

    async def sign_in(self, request: Request) -> dict[str, str]:
        fields = await _read_fields(request)
        secret = fields.get("secret") or secrets.token_hex(32)
        if not _SECRET.fullmatch(secret):
            raise invalid("secret", "secret must be one that an earlier sign-in returned.")
        player_id = "guest-" + hashlib.sha256(secret.encode()).hexdigest()[:32]
        wanted = IssueTokenRequest(player_id=player_id, display_name=fields.get("displayName", ""))
        portal = Portal(self._service, self._tenant, request.scope["request_id"])
        issued = await portal.call("IssueToken", wanted)
        return {"playerId": player_id, "secret": secret, "token": issued.token}


async def _read_fields(request: Request) -> dict[str, str]:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            detail = f"A sign-in is at most {MAX_BODY_BYTES} bytes."
            raise Refusal(Reason.REQUEST_TOO_LARGE, detail, limit="size")
    try:
        fields = msgspec.json.decode(body or b"{}")
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise invalid("body", "The body must be a JSON object.")
    for name, value in fields.items():
        if name not in _FIELDS:
            raise invalid("body", f"A sign-in takes secret and displayName, not {quoted(name)}.")
        if not isinstance(value, str):
            raise invalid(name, f"{name} must be a string.")
    return fields

"""One attempt at one webhook: signing it, posting it and reading the answer."""

import asyncio
import base64
import contextlib
import hmac
from collections.abc import Mapping, Sequence
from email.utils import mktime_tz, parsedate_tz
from typing import NamedTuple

import httpx

from cardtable.runtime.support.http_clients import HttpClients

REPLY_LIMIT = 10
BODY_LIMIT = 1
LARGEST_BODY = 1 << 16
IDLE_CONNECTIONS = 32

Secrets = Sequence[tuple[str, bytes]]
"""Pairs of a tenant and a secret."""


class Failure(NamedTuple):
    cause: str
    """Without the address, which may hold a credential."""
    status: int | None = None
    retry_after: int = 0
    """How many milliseconds the receiver asked to be left alone."""


class Sender:
    def __init__(self, addresses: Mapping[str, str], secrets: Secrets, http: HttpClients) -> None:
        self._addresses = addresses
        self._secrets = secrets
        # One pool a tenant, so that a slow receiver takes no connection from another.
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=IDLE_CONNECTIONS)
        self._http = {
            tenant: http.client_for(address, limits=limits, timeout=None)
            for tenant, address in addresses.items()
        }

    def sign_with(self, secrets: Secrets) -> None:
        self._secrets = secrets

    async def send(self, tenant: str, message_id: str, body: bytes, now: int) -> Failure | None:
        http, headers = self._http[tenant], self._headers(tenant, message_id, body, now)
        try:
            async with asyncio.timeout(REPLY_LIMIT):
                post = http.build_request(
                    "POST", self._addresses[tenant], content=body, headers=headers
                )
                response = await http.send(post, stream=True)
        except Exception as error:
            # httpx lets through the errors of what is under it, such as ssl, anyio and socksio.
            return Failure(type(error).__name__)
        await _finish(response)
        if response.is_success:
            return None
        status = response.status_code
        wait = read_retry_after(response.headers.get("retry-after", ""), now)
        return Failure(f"HTTP {status}", status, wait)

    async def close(self) -> None:
        for client in self._http.values():
            await client.aclose()

    def _headers(self, tenant: str, message_id: str, body: bytes, now: int) -> dict[str, str]:
        sent = str(now // 1000)
        signed = f"{message_id}.{sent}.".encode() + body
        signatures = [
            "v1," + base64.b64encode(hmac.digest(secret, signed, "sha256")).decode()
            for owner, secret in self._secrets
            if owner == tenant
        ]
        return {
            "content-type": "application/json",
            "user-agent": "cardtable",
            "webhook-id": message_id,
            "webhook-timestamp": sent,
            "webhook-signature": " ".join(signatures),
        }


def read_retry_after(text: str, now: int) -> int:
    """The header holds seconds or a date. One that cannot be read asks for no wait."""
    try:
        date = parsedate_tz(text)
        return max(0, mktime_tz(date) * 1000 - now if date else int(float(text) * 1000))
    except (ValueError, OverflowError):
        return 0


async def _finish(response: httpx.Response) -> None:
    """Only a connection whose reply was read to its end is used again. The status stands anyway."""
    with contextlib.suppress(Exception):
        async with contextlib.aclosing(response), asyncio.timeout(BODY_LIMIT):
            async for _ in response.aiter_raw():
                if response.num_bytes_downloaded > LARGEST_BODY:
                    break

"""Accepting the tokens of a tenant's own identity provider as player tokens."""

import asyncio
import json
import logging
import math
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import jwt

from cardtable.errors import Reason, Refusal
from cardtable.runtime.access.tokens import LEAVE_TIMES_TO_US, bad_token, caller_from_claims
from cardtable.runtime.support.clock import Clock
from cardtable.runtime.support.http_clients import HttpClients
from cardtable.runtime.support.tasks import Tasks
from cardtable.tables.callers import Caller

log = logging.getLogger(__name__)

# No HMAC: with it, a published key would be enough to sign.
ALGORITHMS = [f"{kind}{bits}" for kind in ("RS", "PS", "ES") for bits in (256, 384, 512)]
ALGORITHMS += ["EdDSA"]
FETCH_LIMIT = 5.0
LARGEST_KEY_SET = 1 << 20
KEYS_STAY_FRESH = 300.0
SHORTEST_FETCH_INTERVAL = 1.0
"""So that tokens with made-up key ids cannot be used to flood the provider."""


class IdentityProvider(NamedTuple):
    tenant: str
    issuer: str
    audience: str
    jwks_url: str


class KeySet:
    """One provider's public keys."""

    def __init__(self, provider: IdentityProvider, http: HttpClients, tasks: Tasks) -> None:
        self.provider = provider
        self._tasks = tasks
        self._http = http.client_for(provider.jwks_url, timeout=FETCH_LIMIT)
        self._keys: list[jwt.PyJWK] = []
        self._asked = -math.inf
        self._failed = False
        self._fetching: asyncio.Task[None] | None = None

    async def keys(self, key_id: object) -> list[jwt.PyJWK]:
        if known := self._matching(key_id):
            if time.monotonic() - self._asked > KEYS_STAY_FRESH:
                self._refresh()
            return known
        await asyncio.shield(self._refresh())
        if self._failed:
            raise Refusal(
                Reason.IDENTITY_PROVIDER_UNAVAILABLE,
                "The identity provider's keys could not be fetched: try again shortly",
            )
        return self._matching(key_id)

    async def close(self) -> None:
        await self._http.aclose()

    def _matching(self, key_id: object) -> list[jwt.PyJWK]:
        return [key for key in self._keys if key_id is None or key.key_id == key_id]

    def _refresh(self) -> asyncio.Task[None]:
        if self._fetching is None or self._fetching.done():
            self._fetching = self._tasks.start(self._fetch())
        return self._fetching

    async def _fetch(self) -> None:
        await asyncio.sleep(max(0, self._asked + SHORTEST_FETCH_INTERVAL - time.monotonic()))
        try:
            async with asyncio.timeout(FETCH_LIMIT):
                found = _signing_keys(await self._download())
        except Exception as error:
            # Whatever the provider sent, the keys that are known stay in use.
            self._failed = True
            fields = {"tenant": self.provider.tenant, "error": type(error).__name__}
            log.warning("Could not fetch an identity provider's keys", extra={"fields": fields})
        else:
            self._failed = False
            self._keys = found
        self._asked = time.monotonic()

    async def _download(self) -> bytes:
        body = bytearray()
        async with self._http.stream("GET", self.provider.jwks_url) as response:
            response.raise_for_status()
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > LARGEST_KEY_SET:
                    raise ValueError("The key set is too large")
        return bytes(body)


def _signing_keys(document: bytes) -> list[jwt.PyJWK]:
    """A set with no usable key withdraws them all. What is no key set at all is an error."""
    listed = json.loads(document)["keys"]
    if not isinstance(listed, list):
        raise ValueError("The keys are not a list")
    try:
        keys = jwt.PyJWKSet(listed).keys
    except jwt.PyJWKSetError:
        return []
    return [key for key in keys if key.public_key_use in (None, "sig") and key.key_type != "oct"]


class IdentityProviders:
    def __init__(
        self, providers: Sequence[IdentityProvider], http: HttpClients, clock: Clock, tasks: Tasks
    ) -> None:
        self._key_sets = [KeySet(provider, http, tasks) for provider in providers]
        self._clock = clock

    async def verify(self, token: str, unverified: dict[str, Any]) -> Caller:
        key_set = self._key_set_for(unverified)
        tenant, issuer, audience, _ = key_set.provider
        header = jwt.get_unverified_header(token)
        if header.get("alg") not in ALGORITHMS:
            raise bad_token("it is not signed with a public-key algorithm")
        for key in await key_set.keys(header.get("kid")):
            try:
                claims = jwt.decode(
                    token,
                    key.key,
                    ALGORITHMS,
                    options=LEAVE_TIMES_TO_US,
                    issuer=issuer,
                    audience=audience,
                )
            except (jwt.PyJWTError, TypeError, ValueError):
                continue
            return caller_from_claims(tenant, claims, self._clock.now())
        raise bad_token("none of its identity provider's keys signed it")

    async def close(self) -> None:
        for key_set in self._key_sets:
            await key_set.close()

    def _key_set_for(self, claims: dict[str, Any]) -> KeySet:
        if "aud" not in claims and any(
            key_set.provider.issuer == claims.get("iss") for key_set in self._key_sets
        ):
            raise bad_token("it has no aud claim (from Amazon Cognito, send the ID token)")
        audiences = claims.get("aud")
        audiences = audiences if isinstance(audiences, list) else [audiences]
        for key_set in self._key_sets:
            provider = key_set.provider
            if provider.issuer == claims.get("iss") and provider.audience in audiences:
                return key_set
        raise bad_token("no tenant has its issuer and audience")

"""API keys and player tokens."""

import hashlib
import hmac
import math
from typing import Any

import jwt
from cachetools import TTLCache
from msgspec.structs import replace

from cardtable.errors import Reason, Refusal
from cardtable.runtime.access.identity_providers import IdentityProviders
from cardtable.runtime.access.keyring import Keyring
from cardtable.runtime.access.mangled_credentials import refuse_if_mangled
from cardtable.runtime.access.tokens import LEAVE_TIMES_TO_US, bad_token, caller_from_claims
from cardtable.runtime.support.clock import Clock
from cardtable.tables.callers import Caller
from cardtable.wire.requests import TokenRequest
from cardtable.wire.values.text import read_player_id

ISSUER = "cardtable"
ALGORITHM = "HS256"
REMEMBERED_TOKENS = 100_000
VERIFIED_SECONDS = 30


def _fingerprint(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def acting_as(caller: Caller, player_id: str | None) -> Caller:
    if player_id is None or player_id == caller.player_id:
        return caller
    caller.require_portal("act as another player")
    return replace(caller, player_id=read_player_id(player_id, "cardtable-player"))


class Credentials:
    def __init__(self, keyring: Keyring, providers: IdentityProviders, clock: Clock) -> None:
        self._providers = providers
        self._clock = clock
        self.use(keyring)

    def use(self, keyring: Keyring) -> None:
        self.keyring = keyring
        self._verified: TTLCache[bytes, Caller] = TTLCache(REMEMBERED_TOKENS, VERIFIED_SECONDS)
        self._portals = [
            Caller(tenant, is_portal=True, key_fingerprint=_fingerprint(key))
            for tenant, key in keyring.api_keys
        ]
        self._secrets = {_fingerprint(secret): secret for secret in keyring.token_secrets}
        self._valid = {(portal.tenant, portal.key_fingerprint) for portal in self._portals} | {
            (portal.tenant, key_fingerprint)
            for portal in self._portals
            for key_fingerprint in self._secrets
        }

    async def identify(self, credential: str, player_id: str | None) -> Caller:
        """`player_id` is the player that an API key is to act as."""
        if not credential:
            raise Refusal(
                Reason.BAD_CREDENTIAL,
                "No credential came: send the header authorization: Bearer <API key or token>",
            )
        fingerprint = _fingerprint(credential)
        caller = self._verified.get(fingerprint) or self._portal(fingerprint)
        if caller is None:
            caller = await self._verify(credential)
            if caller.key_fingerprint:  # A provider can withdraw a key at any time, so ask again.
                self._verified[fingerprint] = caller
        self.require_still_valid(caller)
        return acting_as(caller, player_id)

    def forget_idle(self) -> None:
        self._verified.expire()

    def require_still_valid(self, caller: Caller) -> None:
        if caller.key_fingerprint and (caller.tenant, caller.key_fingerprint) not in self._valid:
            raise Refusal(Reason.BAD_CREDENTIAL, "This credential is no longer accepted here")
        if caller.expire_time is not None and self._clock.now() >= caller.expire_time:
            raise Refusal(Reason.TOKEN_EXPIRED, "This token has expired: get a new one")

    def issue(self, tenant: str, request: TokenRequest) -> tuple[str, int]:
        """A token, and when it expires."""
        expires = math.ceil((self._clock.now() + request.life) / 1000)
        claims = {"iss": ISSUER, "sub": request.player_id, "exp": expires, "tenant": tenant}
        extra = {"name": request.display_name, "table": request.table_id}
        claims |= {name: value for name, value in extra.items() if value}
        return jwt.encode(claims, self.keyring.token_secrets[0], ALGORITHM), expires * 1000

    def _portal(self, fingerprint: bytes) -> Caller | None:
        found = None
        for portal in self._portals:
            if hmac.compare_digest(portal.key_fingerprint, fingerprint):
                found = portal
        return found

    async def _verify(self, token: str) -> Caller:
        refuse_if_mangled(token)
        try:
            unverified: dict[str, Any] = jwt.decode(token, options={"verify_signature": False})
        except (jwt.PyJWTError, ValueError, RecursionError):
            raise Refusal(
                Reason.BAD_CREDENTIAL, "This credential is neither an API key nor a player token"
            ) from None
        if unverified.get("iss") != ISSUER:
            return await self._providers.verify(token, unverified)
        for key_fingerprint, secret in self._secrets.items():
            try:
                claims = jwt.decode(token, secret, [ALGORITHM], options=LEAVE_TIMES_TO_US)
            except jwt.PyJWTError:
                continue
            tenant, table = claims.get("tenant"), claims.get("table", "")
            if not (isinstance(tenant, str) and isinstance(table, str)):
                raise bad_token("its tenant or table is not a string")
            caller = caller_from_claims(tenant, claims, self._clock.now())
            return replace(caller, only_table=table, key_fingerprint=key_fingerprint)
        raise bad_token("its signature is not this service's")

"""API keys, read keys, and the tokens of players and spectators."""

import hashlib
import hmac
import math
from typing import Any

import jwt
from cachetools import FIFOCache
from msgspec.structs import replace

from cardtable.errors import Reason, Refusal
from cardtable.runtime.access.bans import Bans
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


def _fingerprint(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def _acting_as(caller: Caller, player_id: str | None, field: str) -> Caller:
    if player_id is None or player_id == caller.player_id:
        return caller
    caller.require_writer("act as a player")
    caller.require_portal("act as another player")
    return replace(caller, player_id=read_player_id(player_id, field))


class Credentials:
    def __init__(
        self, keyring: Keyring, providers: IdentityProviders, bans: Bans, clock: Clock
    ) -> None:
        self._bans = bans
        self._providers = providers
        self._clock = clock
        self.use(keyring)

    def use(self, keyring: Keyring) -> None:
        self.keyring = keyring
        self._verified: FIFOCache[bytes, Caller] = FIFOCache(REMEMBERED_TOKENS)
        self._portals = [
            Caller(tenant, is_portal=True, key_fingerprint=_fingerprint(key), read_only=read_only)
            for keys, read_only in ((keyring.api_keys, False), (keyring.read_keys, True))
            for tenant, key in keys
        ]
        self._secrets = {_fingerprint(secret): secret for secret in keyring.token_secrets}
        # The kind counts, or an API key's open session would outlive its becoming a read key.
        self._valid = {(p.tenant, p.key_fingerprint, p.read_only) for p in self._portals} | {
            (tenant, key_fingerprint, read_only)
            for tenant, _ in keyring.api_keys
            for key_fingerprint in self._secrets
            for read_only in (False, True)
        }

    async def identify(self, credential: str, player_id: str | None) -> Caller:
        """`player_id` is the player that an API key is to act as."""
        return await self.act_as(await self.verify(credential), player_id, "cardtable-player")

    async def act_as(self, caller: Caller, player_id: str | None, field: str) -> Caller:
        """It refuses a player who is banned, whether they are named here or by their token."""
        caller = _acting_as(caller, player_id, field)
        await self._bans.require_welcome(caller)
        return caller

    async def verify(self, credential: str) -> Caller:
        """With no regard to bans, and so with no need of Redis."""
        if not credential:
            raise Refusal(
                Reason.BAD_CREDENTIAL,
                "No credential came: send the header authorization: Bearer <API key or token>",
            )
        fingerprint = _fingerprint(credential)
        try:
            caller = self._verified[fingerprint]
        except KeyError:
            caller = self._portal(fingerprint) or await self._verify_token(credential)
            if caller.key_fingerprint:  # A provider can withdraw a key at any time, so ask again.
                self._verified[fingerprint] = caller
        self.require_still_valid(caller)
        return caller

    def forget_idle(self) -> None:
        self._verified = FIFOCache(REMEMBERED_TOKENS)

    def require_still_valid(self, caller: Caller) -> None:
        vouched_by = (caller.tenant, caller.key_fingerprint, caller.read_only)
        if caller.key_fingerprint and vouched_by not in self._valid:
            raise Refusal(Reason.BAD_CREDENTIAL, "This credential is no longer accepted here")
        if caller.expire_time is not None and self._clock.now() >= caller.expire_time:
            raise Refusal(Reason.TOKEN_EXPIRED, "This token has expired: get a new one")

    async def issue(self, tenant: str, request: TokenRequest) -> tuple[str, int]:
        """A token, and when it expires."""
        # No clock tells a token from before a ban from one issued a millisecond after its lifting.
        ban = await self._bans.latest_lifted(tenant, request.player_id)
        expires = math.ceil((self._clock.now() + request.life) / 1000)
        # With no `sub`, a release that knows no spectators cannot take one for the player.
        subject = "spectator" if request.spectate else "sub"
        claims = {"iss": ISSUER, subject: request.player_id, "exp": expires, "tenant": tenant}
        extra = {"name": request.display_name, "table": request.table_id, "after_ban": ban}
        claims |= {name: value for name, value in extra.items() if value}
        return jwt.encode(claims, self.keyring.token_secrets[0], ALGORITHM), expires * 1000

    def _portal(self, fingerprint: bytes) -> Caller | None:
        found = None
        for portal in self._portals:
            if hmac.compare_digest(portal.key_fingerprint, fingerprint):
                found = portal
        return found

    async def _verify_token(self, token: str) -> Caller:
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
            after_ban = claims.get("after_ban", 0)
            if not isinstance(after_ban, int):
                raise bad_token("its after_ban is not a number")
            holder = self._holder(claims)
            return replace(holder, key_fingerprint=key_fingerprint, after_ban=after_ban)
        raise bad_token("its signature is not this service's")

    def _holder(self, claims: dict[str, Any]) -> Caller:
        tenant, table = claims.get("tenant"), claims.get("table", "")
        if not (isinstance(tenant, str) and isinstance(table, str)):
            raise bad_token("its tenant or table is not a string")
        if "spectator" not in claims:
            return replace(caller_from_claims(tenant, claims, self._clock.now()), only_table=table)
        if not table:
            raise bad_token("it is a spectator's, and names no table")
        who = caller_from_claims(tenant, claims | {"sub": claims["spectator"]}, self._clock.now())
        return replace(
            who, player_id=None, spectator_id=who.player_id, only_table=table, read_only=True
        )

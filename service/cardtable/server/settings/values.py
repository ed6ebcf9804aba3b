"""Reading the values of settings. Each reader raises a ValueError that repeats no secret."""

import base64
import ipaddress
import json
import re
import ssl
from urllib.parse import urlsplit

from cardtable.api.listening import is_loopback
from cardtable.api.options import Network
from cardtable.errors import quoted
from cardtable.runtime.access.credentials import ISSUER
from cardtable.runtime.access.identity_providers import IdentityProvider
from cardtable.store.connection.urls import RedisUrl, read_redis_url
from cardtable.tables.settings import FOREVER

SHORTEST_SECRET = 32
SHORTEST_WEBHOOK_SECRET = 24
TENANT = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,62}")
MILLISECONDS = {"ms": 1, "s": 1_000, "m": 60_000, "h": 3_600_000, "d": 86_400_000}
LONGEST_DURATION = 3650 * MILLISECONDS["d"]
DEFAULT_PORTS = {"http": 80, "https": 443}


def items(text: str) -> list[str]:
    return [item.strip() for item in re.split(r"[,\n]", text) if item.strip()]


def duration(text: str) -> int:
    part = r"([0-9]+(?:\.[0-9]+)?) *(ms|s|m|h|d) *"
    text = text.strip().lower()
    if not re.fullmatch(f"(?:{part})+", text):
        raise ValueError(f"{quoted(text)} is not a duration such as 500ms, 30s, 15m, 24h or 7d")
    total = sum(float(number) * MILLISECONDS[unit] for number, unit in re.findall(part, text))
    if total > LONGEST_DURATION:
        raise ValueError("it can be at most 3650d")
    return round(total)


def positive_duration(text: str) -> int:
    if length := duration(text):
        return length
    raise ValueError("it must be more than zero")


def retention(text: str) -> int:
    if text.strip().lower() == "forever":
        return FOREVER
    try:
        return positive_duration(text)
    except ValueError as error:
        raise ValueError(f"{error}, or else forever") from None


def redis_url(text: str) -> RedisUrl:
    """Files for TLS are tried now, since a bad one would later look like a Redis that is down."""
    url = read_redis_url(text)
    if url.options.get("ssl_cert_reqs", "required") not in ("none", "optional", "required"):
        raise ValueError("its ssl_cert_reqs must be required, optional or none")
    if not url.seeds[0].host:
        raise ValueError("it must have the socket's path, as in unix:///run/redis.sock")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    authorities, certificate, key = map(
        url.options.get, ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")
    )
    try:
        trying = "ssl_ca_certs"
        if authorities:
            context.load_verify_locations(authorities)
        trying = "ssl_certfile and ssl_keyfile"
        if certificate or key:
            context.load_cert_chain(certificate or "", key, password="")
    except OSError as error:
        why = "not usable PEM" if isinstance(error, ssl.SSLError) else error.strerror
        raise ValueError(f"cannot load its {trying}: {why}") from None
    return url


def tenant(name: str) -> str:
    if not TENANT.fullmatch(name):
        raise ValueError("a tenant's name is 1 to 63 letters, digits, dots, dashes or underscores")
    return name


def tenants(text: str) -> tuple[str, ...]:
    return tuple(map(tenant, items(text)))


def api_keys(text: str) -> tuple[tuple[str, str], ...]:
    pairs = _by_tenant(items(text), ":", "tenant:key")
    for name, key in pairs:
        if len(key) < SHORTEST_SECRET:
            raise ValueError(f"a key of {name} has fewer than {SHORTEST_SECRET} characters")
        if not re.fullmatch("[!-~]+", key):
            raise ValueError(f"a key of {name} holds a space or a character that is not ASCII")
        if any(key == other and name != owner for owner, other in pairs):
            raise ValueError(f"a key of {name} is also another tenant's")
    return pairs


def token_secrets(text: str) -> tuple[str, ...]:
    secrets = tuple(items(text))
    if any(len(secret) < SHORTEST_SECRET for secret in secrets):
        raise ValueError(
            f"a secret needs {SHORTEST_SECRET} characters or more, and commas separate secrets"
        )
    if any(secret.startswith(("-----BEGIN", "ssh-", "{")) for secret in secrets):
        raise ValueError("a secret is a random string, not a key file")
    return secrets


def webhook_secrets(text: str) -> tuple[tuple[str, bytes], ...]:
    secrets = []
    for name, secret in _by_tenant(items(text), ":", "tenant:whsec_…"):
        encoded = secret.removeprefix("whsec_").rstrip("=")
        try:
            decoded = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
        except ValueError:
            decoded = b""
        if not secret.startswith("whsec_") or len(decoded) < SHORTEST_WEBHOOK_SECRET:
            raise ValueError(
                f"the secret of {name} must be whsec_ and then {SHORTEST_WEBHOOK_SECRET} or more "
                "bytes in base64"
            )
        secrets.append((name, decoded))
    return tuple(secrets)


def webhooks(text: str) -> dict[str, str]:
    pairs = _by_tenant(items(text), "=", "tenant=url")
    for name, url in pairs:
        if not _web_host(url):
            raise ValueError(f"the address of {name} is not an http:// or https:// URL")
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a tenant can have only one address")
    return dict(pairs)


def origins(text: str) -> tuple[str, ...]:
    return tuple(map(_origin, items(text)))


def identity_providers(text: str) -> tuple[IdentityProvider, ...]:
    names = ("tenant", "issuer", "audience", "jwksUrl")
    try:
        entries = json.loads(text)
    except ValueError:
        entries = None
    if not isinstance(entries, list) or not all(
        isinstance(entry, dict)
        and entry.keys() == set(names)
        and all(isinstance(value, str) and value for value in entry.values())
        for entry in entries
    ):
        raise ValueError(f"it must be a JSON list of objects with the strings {', '.join(names)}")
    providers = tuple(IdentityProvider(*(entry[name] for name in names)) for entry in entries)
    for provider in providers:
        host = _web_host(provider.jwks_url)
        if not host or not (provider.jwks_url.startswith("https:") or is_loopback(host)):
            raise ValueError(f"the jwksUrl of {tenant(provider.tenant)} must be an https:// URL")
        if provider.issuer == ISSUER:
            raise ValueError(f"the issuer {ISSUER} is the service's own")
    if len({(provider.issuer, provider.audience) for provider in providers}) < len(providers):
        raise ValueError("two providers have the same issuer and audience")
    return providers


def networks(text: str) -> tuple[Network, ...]:
    try:
        return tuple(ipaddress.ip_network(item, strict=False) for item in items(text))
    except ValueError:
        raise ValueError("it takes addresses or networks, such as 10.0.0.7,fd00::/8") from None


def _by_tenant(entries: list[str], separator: str, form: str) -> tuple[tuple[str, str], ...]:
    pairs = []
    for number, entry in enumerate(entries, 1):
        name, _, value = entry.partition(separator)
        if not value.strip():
            raise ValueError(f"entry {number} is not of the form {form}")
        pairs.append((tenant(name.strip()), value.strip()))
    return tuple(pairs)


def _web_host(url: str) -> str | None:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in DEFAULT_PORTS and parts.port != 0 and " " not in url
    except ValueError:
        return None
    return parts.hostname if usable and url.isprintable() else None


def _origin(text: str) -> str:
    """As a browser sends it: in lower case, with no default port and no final slash."""
    origin = text.lower().removesuffix("/")
    if origin != "*" and not re.fullmatch(r"[a-z][a-z0-9+.-]*://[a-z0-9._:\[\]-]+", origin):
        raise ValueError(f"{quoted(text)} is not * or an origin such as https://portal.example")
    scheme = origin.partition(":")[0]
    return origin.removesuffix(f":{DEFAULT_PORTS[scheme]}") if scheme in DEFAULT_PORTS else origin

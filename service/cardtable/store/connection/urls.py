"""The one URL that selects a single Redis, Sentinel or Cluster."""

import re
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from redis.asyncio.connection import (
    AbstractConnection,
    Connection,
    SSLConnection,
    UnixDomainSocketConnection,
    parse_url,
)

SCHEME = re.compile(r"(rediss?)(?:\+(sentinel|cluster))?|unix")
TLS_OPTIONS = {"ssl_ca_certs", "ssl_certfile", "ssl_keyfile", "ssl_check_hostname", "ssl_cert_reqs"}
SENTINEL_OPTIONS = {"sentinel_username", "sentinel_password"}


class Topology(Enum):
    SINGLE = None
    SENTINEL = "sentinel"
    CLUSTER = "cluster"


class Address(NamedTuple):
    host: str
    port: int | None
    """None for a Unix socket, whose path is in `host`."""

    def __str__(self) -> str:
        return self.host if self.port is None else f"{self.host}:{self.port}"


@dataclass(frozen=True)
class RedisUrl:
    topology: Topology
    seeds: tuple[Address, ...]
    """The server, the sentinels, or some nodes of the cluster."""
    service: str
    """The name under which the sentinels know the master."""
    tls: bool
    options: dict[str, Any] = field(repr=False)

    def connection(self, address: Address, *, sentinel: bool = False) -> AbstractConnection:
        options = {k: v for k, v in self.options.items() if k not in SENTINEL_OPTIONS}
        if sentinel:
            options |= {
                "db": 0,
                "username": self.options.get("sentinel_username"),
                "password": self.options.get("sentinel_password"),
            }
        # The callers keep time, and decide what is sent again.
        options |= {"protocol": 2, "socket_timeout": None, "socket_connect_timeout": None}
        if address.port is None:
            return UnixDomainSocketConnection(path=address.host, **options)
        kind = SSLConnection if self.tls else Connection
        return kind(host=address.host, port=address.port, **options)


def read_redis_url(url: str) -> RedisUrl:
    """Raises ValueError, whose message never repeats a password."""
    scheme, _, rest = url.strip().partition("://")
    match = SCHEME.fullmatch(scheme.lower())
    if not match:
        raise ValueError(
            "it must begin with redis://, rediss://, unix://, redis+sentinel:// or redis+cluster://"
        )
    topology, tls = Topology(match[2]), match[1] == "rediss"
    location, _, query = rest.partition("?")
    authority, slash, path = location.partition("/")
    user, at, hosts = authority.rpartition("@")
    service = ""
    if topology is Topology.SENTINEL:
        service, _, path = path.partition("/")
        if not service:
            raise ValueError("it must name the master, as in redis+sentinel://host:26379/mymaster")

    if match[1]:
        default_port = 26379 if topology is Topology.SENTINEL else 6379
        seeds = tuple(_read_address(host, default_port) for host in hosts.split(","))
        if not re.fullmatch(r"[0-9]*/?", path):
            raise ValueError("only a database number may follow the address")
        options = dict(parse_url(f"redis://{user}{at}host/{path}?{query}"))
        del options["host"]
    else:
        options = dict(parse_url(f"unix://{user}{at}{slash}{path}?{query}"))
        del options["connection_class"]
        seeds = (Address(str(options.pop("path", "")), None),)
    if len(seeds) > 1 and topology is Topology.SINGLE:
        raise ValueError("several hosts need redis+sentinel:// or redis+cluster://")
    if topology is Topology.CLUSTER and options.get("db"):
        raise ValueError("a cluster has no database but 0")
    _check_options(options, topology, tls)
    return RedisUrl(topology, seeds, unquote(service), tls, options)


def _read_address(text: str, default_port: int) -> Address:
    try:
        parts = urlsplit(f"//{text}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host:
        raise ValueError(
            "each address must be a host or host:port, and a password must be percent-encoded"
        )
    return Address(host, port or default_port)


def _check_options(options: dict[str, Any], topology: Topology, tls: bool) -> None:
    known = {"db", "username", "password", "client_name"}
    known |= TLS_OPTIONS if tls else set()
    known |= SENTINEL_OPTIONS if topology is Topology.SENTINEL else set()
    if unknown := options.keys() - known:
        raise ValueError(
            f"it has the option {min(unknown)}, and this kind of URL takes only "
            + ", ".join(sorted(known))
        )

"""How the servers listen, and what they put up with."""

from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network
from pathlib import Path

Network = IPv4Network | IPv6Network


@dataclass(frozen=True)
class Timeouts:
    """In seconds."""

    request: float = 10
    """For a request to arrive, from its first byte; also for a TLS handshake."""
    idle: float = 75
    """For the next request. It must outlast the time for which a balancer keeps its own side."""
    stall: float = 60
    """For a reader to take any of what waits for it."""

    @property
    def sweep(self) -> float:
        """The pause between checks of these."""
        return min(1, self.request / 2)


@dataclass(frozen=True)
class ApiOptions:
    host: str
    http_port: int
    grpc_port: int
    allowed_origins: tuple[str, ...] = ()
    tls_cert: Path | None = None
    tls_key: Path | None = None
    reuse_port: bool = False
    timeouts: Timeouts = Timeouts()
    grpc_connection_age: float = 600
    """Seconds after which a client is asked to connect afresh for its next calls; 0 for never."""
    stranger_bytes: int = 80 * 1024 * 1024
    """For callers who have shown no credential, a quarter of it on the gRPC port; 0 for any."""
    trusted_proxies: tuple[Network, ...] = ()

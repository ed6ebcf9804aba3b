"""How the servers listen, and what they put up with."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Timeouts:
    """In seconds."""

    request: float = 10
    """For a request to arrive, from its first byte; also for a TLS handshake."""
    idle: float = 75
    """For the next request. It outlasts the 60 s after which balancers drop their own side."""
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

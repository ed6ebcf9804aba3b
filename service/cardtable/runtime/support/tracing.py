"""What ties a call to its log lines and, if tracing is on, to its span."""

from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import Protocol

from msgspec import Struct


class Trace(Struct, frozen=True, gc=False):
    request_id: str
    traceparent: str = ""


REQUEST_ID: ContextVar[str] = ContextVar("request_id", default="")


class Tracer(Protocol):
    def span(self, rpc: str, tenant: str, trace: Trace) -> AbstractContextManager[None]:
        """Covers one call. A Refusal passes through it."""

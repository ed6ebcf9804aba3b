"""The one error type, and how gRPC's failures become it."""

from collections.abc import Mapping
from typing import Any

import grpc
from google.protobuf.message import DecodeError
from google.rpc.error_details_pb2 import ErrorInfo
from google.rpc.status_pb2 import Status

from .gen.error_pb2 import Problem

# What gRPC itself reports when a connection, or a balancer's connection, fails under a call.
BROKEN = {
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.DEADLINE_EXCEEDED,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.UNKNOWN,
    grpc.StatusCode.INTERNAL,
}


class CardTableError(Exception):
    """Every failure of a call or a session. `reason` is for programs, and `message` for people."""

    def __init__(
        self, reason: str, message: str, metadata: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message
        self.metadata = dict(metadata or {})
        """Facts that depend on the reason, such as the `field` of an INVALID_REQUEST."""
        self.request_id: str | None = None
        """The id that a change was sent with. Repeat the call with it to learn if it was made."""
        self._unavailable = False

    def __str__(self) -> str:
        return f"{self.reason}: {self.message}"


def invalid(field: str, message: str) -> CardTableError:
    return CardTableError("INVALID_REQUEST", message, {"field": field})


def unreachable(server: str, why: str) -> CardTableError:
    return CardTableError("UNREACHABLE", f"Cannot reach {server} over gRPC: {why}")


def closed(what: str) -> CardTableError:
    return CardTableError("CLOSED", f"The {what} is closed")


def is_transient(error: CardTableError) -> bool:
    """Whether the same request may succeed if it is sent again later."""
    if error.reason == "RATE_LIMITED":
        # A table's allowance of seat changes never comes back.
        return error.metadata.get("limit") not in ("seatChanges", "joinCodeGuesses")
    return error._unavailable or error.reason in ("UNREACHABLE", "TOKEN_UNAVAILABLE")


def from_problem(problem: Problem) -> CardTableError:
    error = CardTableError(problem.reason, problem.detail, problem.metadata)
    # By status and not by reason, so that a newer server's reasons are retried too.
    error._unavailable = problem.status == 503
    return error


def from_rpc(server: str, failure: Any) -> CardTableError:
    """`failure` is a `grpc.RpcError`, whose sync and async kinds share methods but no type."""
    code, details = failure.code(), failure.details() or ""
    if info := _error_info(failure):
        error = CardTableError(info.reason, details, info.metadata)
        error._unavailable = code == grpc.StatusCode.UNAVAILABLE
        return error
    if code in BROKEN:
        return unreachable(server, details)
    if code == grpc.StatusCode.RESOURCE_EXHAUSTED:
        return CardTableError("REQUEST_TOO_LARGE", details)
    message = f"{server} gave no cardtable reply ({code.name}: {details})"
    return CardTableError("BAD_RESPONSE", message)


def _error_info(failure: Any) -> ErrorInfo | None:
    trailer = dict(tuple(failure.trailing_metadata() or ())).get("grpc-status-details-bin", b"")
    info = ErrorInfo()
    try:
        for detail in Status.FromString(trailer).details:
            if detail.Unpack(info) and info.domain == "cardtable":
                return info
    except DecodeError:
        pass
    return None

"""A refusal as gRPC and HTTP say it."""

from typing import NamedTuple

from google.rpc import code_pb2

from cardtable.errors import Reason, Refusal
from cardtable.wire.gen import error_pb2, session_pb2


class Status(NamedTuple):
    grpc_code: int
    http_status: int


_NOT_A_RULE = {
    Status(code_pb2.INVALID_ARGUMENT, 400): (Reason.INVALID_REQUEST, Reason.INVALID_CARD),
    Status(code_pb2.UNAUTHENTICATED, 401): (Reason.BAD_CREDENTIAL, Reason.TOKEN_EXPIRED),
    Status(code_pb2.PERMISSION_DENIED, 403): (
        Reason.NOT_SEATED,
        Reason.PORTAL_ONLY,
        Reason.READ_ONLY,
        Reason.PLAYER_BANNED,
    ),
    Status(code_pb2.NOT_FOUND, 404): (Reason.TABLE_NOT_FOUND, Reason.ROUTE_NOT_FOUND),
    Status(code_pb2.UNIMPLEMENTED, 405): (Reason.METHOD_NOT_ALLOWED,),
    Status(code_pb2.ABORTED, 409): (Reason.STALE_TURN,),
    Status(code_pb2.ALREADY_EXISTS, 409): (Reason.REQUEST_ID_REUSED,),
    Status(code_pb2.RESOURCE_EXHAUSTED, 413): (Reason.REQUEST_TOO_LARGE,),
    Status(code_pb2.RESOURCE_EXHAUSTED, 429): (Reason.RATE_LIMITED, Reason.TOO_MANY_TABLES),
    Status(code_pb2.INTERNAL, 500): (Reason.INTERNAL,),
    Status(code_pb2.UNAVAILABLE, 503): (
        Reason.STORE_UNAVAILABLE,
        Reason.OVERLOADED,
        Reason.SHUTTING_DOWN,
        Reason.IDENTITY_PROVIDER_UNAVAILABLE,
    ),
}

STATUSES: dict[Reason, Status] = dict.fromkeys(
    Reason, Status(code_pb2.FAILED_PRECONDITION, 409)
) | {reason: status for status, reasons in _NOT_A_RULE.items() for reason in reasons}


def problem(refusal: Refusal) -> error_pb2.Problem:
    return error_pb2.Problem(
        title=refusal.reason.name.replace("_", " ").capitalize(),
        status=STATUSES[refusal.reason].http_status,
        detail=refusal.detail,
        reason=refusal.reason.name,
        metadata=refusal.metadata,
    )


def session_error(refusal: Refusal) -> session_pb2.SessionResponse:
    """The last SessionResponse of a session that did not end well."""
    return session_pb2.SessionResponse(error=problem(refusal))

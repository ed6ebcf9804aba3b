"""What a call has whatever carries it: a size, a credential, an id and a refusal."""

import asyncio
import logging
import random
import re
from typing import TypeVar

from google.protobuf.message import DecodeError, Message
from google.rpc.error_details_pb2 import ErrorInfo

from cardtable.errors import Reason, Refusal, invalid
from cardtable.runtime.service import Service
from cardtable.runtime.support.error_reporting import as_refusal

M = TypeVar("M", bound=Message)

MAX_REQUEST_BYTES = 64 * 1024
# Up to this size a message is read, so that its refusal can give a reason. Past it, the transport
# cuts the message off with an error of its own.
MAX_READ_BYTES = 1024 * 1024

AUTHORIZATION = "authorization"
PLAYER = "cardtable-player"
REQUEST_ID = "x-request-id"

_SANE_ID = re.compile(r"[\w.:/+=@-]{1,128}", re.ASCII)


def too_large(what: str = "request") -> Refusal:
    detail = f"The {what} is larger than {MAX_REQUEST_BYTES // 1024} KiB"
    return Refusal(Reason.REQUEST_TOO_LARGE, detail, limit="size")


def bearer(authorization: str) -> str:
    """The credential in an `authorization` header; "" if there is no header."""
    scheme, _, credential = authorization.replace("\t", " ").partition(" ")
    if authorization and scheme.lower() != "bearer":
        detail = 'The authorization header must be "Bearer", a space, and an API key or a token'
        raise Refusal(Reason.BAD_CREDENTIAL, detail)
    return credential.strip(" ")


def check_sent_once(header_names: list[str]) -> None:
    """A proxy and this server might each believe a different one of two identities."""
    if header_names.count(AUTHORIZATION) > 1:
        raise Refusal(Reason.BAD_CREDENTIAL, "The authorization header is given twice")
    if header_names.count(PLAYER) > 1:
        raise invalid(PLAYER, f"The {PLAYER} header is given twice")


def request_id(given: str) -> str:
    """The caller's id for this call if it is safe in a log and a header, or else a new one."""
    return given if given and _SANE_ID.fullmatch(given) else random.randbytes(16).hex()


def parse(kind: type[M], data: bytes) -> M:
    try:
        return kind.FromString(data)
    except DecodeError:
        name = kind.DESCRIPTOR.full_name
        raise invalid("body", f"The request is not a well-formed {name}") from None


def error_info(refusal: Refusal) -> ErrorInfo:
    return ErrorInfo(reason=refusal.reason.name, domain="cardtable", metadata=refusal.metadata)


def untie(error: BaseException) -> None:
    """A call keeps the error that ends it, whose traceback keeps the call and all that it read."""
    error.__traceback__ = error.__context__ = None


def is_no_cancellation(record: logging.LogRecord) -> bool:
    """A log filter, for libraries that take a cancelled call for a fault."""
    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))


def refused(service: Service, rpc: str, error: Exception) -> Refusal:
    """Count a failure that the service has not seen."""
    refusal = as_refusal(error)
    service.count_refusal(rpc, refusal)
    return refusal

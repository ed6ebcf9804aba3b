"""Whole HTTP replies, as plain ASGI."""

from collections.abc import Sequence

from starlette.responses import Response
from starlette.types import Send

from cardtable.errors import Reason, Refusal
from cardtable.wire.encoding.json_out import to_json
from cardtable.wire.outbound.problems import STATUSES, problem

Header = tuple[bytes, bytes]

JSON = "application/json"
PROBLEM_JSON = "application/problem+json"
EVENT_STREAM = "text/event-stream"

# A reply may hold a hand or a token.
NO_STORE = (b"cache-control", b"no-store")
_LASTING_LIMITS = ("seatChanges", "joinCodeGuesses")
_JSON_TYPE = (b"content-type", JSON.encode())


async def send_json(send: Send, body: bytes) -> None:
    headers = [_JSON_TYPE, NO_STORE, (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    await send({"type": "http.response.body", "body": body})


def problem_reply(refusal: Refusal) -> tuple[int, list[Header], bytes]:
    """The status, headers and body that a refusal is sent as."""
    status = STATUSES[refusal.reason].http_status
    body = to_json(problem(refusal))
    headers = [
        (b"content-type", PROBLEM_JSON.encode()),
        NO_STORE,
        (b"content-length", b"%d" % len(body)),
    ]
    if status == 401:
        headers.append((b"www-authenticate", b"Bearer"))
    elif status == 503 or (
        refusal.reason is Reason.RATE_LIMITED
        and refusal.metadata.get("limit") not in _LASTING_LIMITS
    ):
        headers.append((b"retry-after", b"1"))
    return status, headers, body


def problem_response(refusal: Refusal) -> Response:
    status, headers, body = problem_reply(refusal)
    response = Response(body, status)
    response.raw_headers = headers
    return response


async def send_problem(
    send: Send, refusal: Refusal, extra: Sequence[Header] = (), *, more_body: bool = False
) -> None:
    status, headers, body = problem_reply(refusal)
    await send({"type": "http.response.start", "status": status, "headers": [*headers, *extra]})
    await send({"type": "http.response.body", "body": body, "more_body": more_body})

"""The subprotocol in which a session's messages are ProtoJSON text frames."""

from collections.abc import Iterable

from cardtable.wire.encoding.json_in import read_fields
from cardtable.wire.encoding.json_in_text import check_depth, parse_body
from cardtable.wire.gen.session_pb2 import SessionRequest

SUBPROTOCOL = "cardtable.v1.json"
# A message is read before its sender's rate is applied, so it must be cheap. A move that played a
# whole hand would have a quarter as many.
_MOST_VALUES = 100


def is_offered(headers: Iterable[str]) -> bool:
    """By any of these `sec-websocket-protocol` headers."""
    return any(name.strip() == SUBPROTOCOL for header in headers for name in header.split(","))


def read_request(text: bytes) -> bytes:
    """A serialized SessionRequest, or a Refusal."""
    check_depth(text, _MOST_VALUES)
    fields = read_fields(SessionRequest.DESCRIPTOR, parse_body(text, _MOST_VALUES))
    return SessionRequest(**fields).SerializeToString()

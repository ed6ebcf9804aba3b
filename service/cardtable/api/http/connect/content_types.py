"""Which protocol and encoding a request is in."""

import base64
import binascii
import re

from cardtable.api.http.rest import Headers
from cardtable.errors import invalid, quoted
from cardtable.wire.encoding.descriptors import Rpc
from cardtable.wire.encoding.json_in_text import Ambiguous, parse_query
from cardtable.wire.encoding.pieces import BINARY, JSON, Encoding

ENCODINGS = {"proto": BINARY, "json": JSON}
GRPC_WEB_TEXT = b"application/grpc-web-text"

_GRPC_WEB = {
    b"application/grpc-web": BINARY,
    b"application/grpc-web+proto": BINARY,
    b"application/grpc-web+json": JSON,
    GRPC_WEB_TEXT: BINARY,
    GRPC_WEB_TEXT + b"+proto": BINARY,
}
_UNARY = {b"application/json": JSON, b"application/proto": BINARY} | _GRPC_WEB
_STREAM = {b"application/connect+json": JSON, b"application/connect+proto": BINARY} | _GRPC_WEB


def content_type(rpc: Rpc, method: str, headers: Headers) -> tuple[bytes, Encoding]:
    """Without its parameters. A GET is Connect, and its encoding is in its query."""
    if method != "POST":
        return b"application/json", JSON
    given = headers.get(b"content-type", b"").partition(b";")[0].strip().lower()
    known = _STREAM if rpc.server_streams else _UNARY
    if given in known:
        return given, known[given]
    if given.partition(b"+")[0] == b"application/grpc":
        raise invalid("content-type", "gRPC has a port of its own: this one takes gRPC-Web")
    detail = f"The content-type is {quoted(given.decode('latin-1'))}, and {rpc.name} takes"
    raise invalid("content-type", f"{detail} {b', '.join(known).decode()}")


def query_encoding(query: bytes) -> Encoding:
    parameters = parse_query(query)
    if parameters.get("encoding") not in ENCODINGS or type(parameters) is Ambiguous:
        raise invalid("encoding", "A GET needs encoding=json or encoding=proto, and message, once")
    return ENCODINGS[parameters["encoding"]]


def from_base64(body: bytes) -> bytes:
    """A client may encode each of its writes by itself, so padding can come in the middle."""
    try:
        return b"".join(map(base64.b64decode, re.findall(rb"[^=]+=*", body)))
    except binascii.Error:
        raise invalid("body", "The body of a gRPC-Web text request must be base64") from None

"""A live session on a WebSocket. picows takes over the connection that uvicorn accepted."""

import asyncio
import math
from collections.abc import Collection
from typing import Any
from urllib.parse import urlsplit

import picows
from picows import WSFrame, WSMsgType, WSTransport, WSUpgradeRequest, WSUpgradeResponse

from cardtable.api import calls
from cardtable.api.http.stalls import StallWatch
from cardtable.api.http.websocket import json_frames
from cardtable.api.http.websocket.picows_internals import server_protocol
from cardtable.api.http.websocket.stranger import StrangerProtocol
from cardtable.api.options import ApiOptions
from cardtable.api.strangers import Strangers
from cardtable.errors import Reason, Refusal, invalid
from cardtable.runtime.service import Service
from cardtable.runtime.support.error_reporting import as_refusal, shutting_down
from cardtable.runtime.watching.session import Session
from cardtable.wire.encoding.pieces import BINARY, JSON
from cardtable.wire.outbound.problems import STATUSES, session_error
from cardtable.wire.outbound.replies import encoded

SESSION_PATH = "/v1/session"

_NORMAL, _PROTOCOL_ERROR, _WRONG_KIND = 1000, 1002, 1003
_RESTARTING = 1012
# The HTTP statuses for which there is a standard close code.
_STANDARD_CODES = {413: 1009, 500: 1011, 503: 1013}
# How long a client has to answer our close frame. Closing at once could reset the connection, and
# lose the last messages.
_CLOSING_SECONDS = 2
_BINARY, _TEXT = WSMsgType.BINARY, WSMsgType.TEXT
_WRONG_KINDS = {
    _TEXT: "Send each SessionRequest as binary protobuf, or for text ask for the subprotocol "
    + json_frames.SUBPROTOCOL,
    _BINARY: f"With {json_frames.SUBPROTOCOL}, send each SessionRequest as text, not as binary",
}
_SUBPROTOCOL = "sec-websocket-protocol"
# For a longer message, picows's `send` lends the transport a header that the next send overwrites,
# which corrupts the stream of a slow reader.
_COPIED_BYTES = 8192
_HEADER_ROOM = 14


def close_code(reason: Reason) -> int:
    if reason is Reason.SHUTTING_DOWN:
        return _RESTARTING
    status = STATUSES[reason].http_status
    return _STANDARD_CODES.get(status, 4000 + status)


def origin_allowed(origin: str | None, host: str, allowed: Collection[str]) -> bool:
    """Browsers let any page open a WebSocket, and say which page it was. Other clients do not."""
    if origin is None or origin in allowed or "*" in allowed:
        return True
    try:
        return bool(host) and urlsplit(origin).netloc.lower() == host.lower()
    except ValueError:
        return False


class WebSockets:
    """The open WebSockets of one server."""

    def __init__(self, service: Service, options: ApiOptions) -> None:
        self.service = service
        self.options = options
        self.open: set[WebSocket] = set()

    def take_over(
        self, transport: asyncio.Transport, received: bytes, strangers: Strangers, size: int
    ) -> None:
        """Answer an upgrade request. `received` is the request, and whatever came after it."""
        WebSocket(self).take_over(transport, received, strangers, size)


class WebSocket(picows.WSListener):
    """A session's peer."""

    _transport: WSTransport
    _session: Session

    def __init__(self, server: WebSockets) -> None:
        self.writable = True
        self.encoding = BINARY
        self._server = server
        self._kind, self._wrong_kind = _BINARY, _TEXT
        self._fragments: bytearray | None = None
        self._ended = False
        self._close_by = math.inf
        self._stranger: StrangerProtocol | None = None

    def take_over(
        self, transport: asyncio.Transport, received: bytes, strangers: Strangers, size: int
    ) -> None:
        protocol = server_protocol(self._accept, calls.MAX_READ_BYTES)
        self._stranger = StrangerProtocol(transport, protocol, strangers, size, self._too_much)
        self._stranger.take_over(received)

    def _accept(self, request: WSUpgradeRequest) -> picows.WSUpgradeResponseWithListener:
        headers = request.headers
        # uvicorn has checked this header, and picows would refuse Firefox's "keep-alive, Upgrade".
        headers["connection"] = "upgrade"
        reply = {calls.REQUEST_ID: calls.request_id(headers.get(calls.REQUEST_ID, ""))}
        origins = self._server.options.allowed_origins
        if origin_allowed(headers.get("origin"), headers.get("host", ""), origins):
            if json_frames.is_offered(headers.getall(_SUBPROTOCOL, ())):
                reply[_SUBPROTOCOL] = json_frames.SUBPROTOCOL
                self._kind, self._wrong_kind = _TEXT, _BINARY
                self.encoding = JSON
            accepted = WSUpgradeResponse.create_101_response(reply)
            return picows.WSUpgradeResponseWithListener(accepted, self)
        text = b"This page's origin is not in CARDTABLE_ALLOWED_ORIGINS.\n"
        refused = WSUpgradeResponse.create_error_response(403, text, reply)
        return picows.WSUpgradeResponseWithListener(refused, None)

    def _too_much(self) -> None:
        if self in self._server.open:
            self._refuse(calls.too_large("message"))

    def send(self, message: bytes) -> None:
        if self._stranger and not self._ended:  # Only a session that has started sends anything.
            self._stranger.step_aside()
            self._stranger = None
        kind = self._kind
        if len(message) <= _COPIED_BYTES:
            self._transport.send(kind, message)
        else:
            framed = bytearray(_HEADER_ROOM) + message
            self._transport.send_reuse_external_bytearray(kind, framed, _HEADER_ROOM)

    def end(self, refusal: Refusal | None, code: int | None = None) -> None:
        if self._ended:
            return
        self._ended = True
        transport: Any = self._transport  # Its stub allows only the standard codes.
        if refusal is None:
            transport.send_close(_NORMAL)
        else:
            self.send(encoded(self.encoding, session_error(refusal)))
            transport.send_close(code or close_code(refusal.reason), refusal.reason.name)

    def check(self, now: float) -> None:
        """Close the connection if it has stalled, or has not answered our close frame."""
        backlog = self._stalls.check(now)
        if self._ended and not backlog:
            self._close_by = min(self._close_by, now + _CLOSING_SECONDS)
            if now >= self._close_by:
                self._transport.disconnect()

    def shutdown(self) -> None:
        self._refuse(shutting_down())

    def abort(self) -> None:
        self._transport.disconnect(graceful=False)

    def on_ws_connected(self, transport: WSTransport) -> None:
        server = self._server
        self._transport = transport
        self._stalls = StallWatch(transport.underlying_transport, server.options.timeouts.stall)
        self._session = server.service.session(self, None)
        server.open.add(self)

    def on_ws_disconnected(self, transport: WSTransport) -> None:
        self._ended = True
        self._server.open.discard(self)
        self._session.close()
        # A closed session still refers to its peer, and may wait long for the garbage collector.
        self._fragments = self._stranger = None
        del self._session

    def pause_writing(self) -> None:
        self.writable = False

    def resume_writing(self) -> None:
        self.writable = True
        self._stalls.progressed()
        if not self._ended:
            self._session.drained()

    def on_ws_frame(self, transport: WSTransport, frame: WSFrame) -> None:
        kind = frame.msg_type
        if kind == WSMsgType.CLOSE:
            self.end(None)
            transport.disconnect()
            self._session.close()
        elif self._ended or kind == WSMsgType.PONG:
            pass
        elif kind == WSMsgType.PING:
            if self.writable:  # Or pongs would pile up for a client that pings and never reads.
                transport.send_pong(frame.get_payload_as_bytes())
        elif kind == self._wrong_kind:
            self._refuse(invalid("frame", _WRONG_KINDS[kind]), _WRONG_KIND)
        elif (kind == self._kind) != (self._fragments is None) or _has_reserved_bits(frame):
            self._refuse(invalid("frame", "The frame breaks RFC 6455"), _PROTOCOL_ERROR)
        elif frame.payload_size + len(self._fragments or b"") > calls.MAX_REQUEST_BYTES:
            self._refuse(calls.too_large("message"))
        elif self._fragments is not None:
            self._fragments += frame.get_payload_as_bytes()
            if frame.fin:
                message, self._fragments = bytes(self._fragments), None
                self._receive(message)
        elif frame.fin:
            self._receive(frame.get_payload_as_bytes())
        else:
            self._fragments = bytearray(frame.get_payload_as_bytes())

    def _receive(self, message: bytes) -> None:
        if self._kind is _TEXT:
            try:
                message = json_frames.read_request(message)
            except Exception as error:
                self._refuse(as_refusal(error))
                return
        self._session.receive(message)

    def _refuse(self, refusal: Refusal, code: int | None = None) -> None:
        self.end(refusal, code)
        self._session.close(refusal)


def _has_reserved_bits(frame: WSFrame) -> bool:
    return frame.rsv1 or frame.rsv2 or frame.rsv3

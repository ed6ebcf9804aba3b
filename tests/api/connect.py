"""A caller over Connect or gRPC-Web, written from their specifications with no library."""

import base64
import contextlib
import http.client
import json
import re
import socket
from urllib.parse import unquote

from google.protobuf.json_format import MessageToDict, ParseDict
from google.rpc.code_pb2 import Code
from google.rpc.error_details_pb2 import ErrorInfo
from google.rpc.status_pb2 import Status

from cardtable.wire.gen import service_pb2
from tests.support.caller import SERVICE, Caller
from tests.support.errors import Refused
from tests.support.replica import api_key
from tests.support.watch import Watch

# Each with the content type of a unary call, and that of a stream.
FORMS = {
    "connect": ("application/proto", "application/connect+proto"),
    "connect-json": ("application/json", "application/connect+json"),
    "grpc-web": ("application/grpc-web+proto",) * 2,
    "grpc-web-json": ("application/grpc-web+json",) * 2,
    "grpc-web-text": ("application/grpc-web-text",) * 2,
}


def envelope(message, flags=0):
    return bytes([flags]) + len(message).to_bytes(4) + message


def portal_over(server, form):
    return ConnectCaller(server, form, api_key())


class ConnectCaller(Caller):
    def call(self, rpc, **fields):
        return self.post(rpc, self.body(rpc, self.encode(rpc, fields)))

    def post(self, rpc, body, headers=None):
        """Send these very bytes, and return the first message of the reply."""
        headers = self._headers(rpc) | (headers or {})
        reply = self.server.http.post(f"/{SERVICE}/{rpc}", content=body, headers=headers)
        assert reply.headers["cache-control"].startswith("no-store")
        if self._has_envelopes(rpc):
            assert reply.status_code == 200
            first, *_ = self._messages(rpc, [reply.content])
            return first
        if reply.status_code != 200:
            raise connect_refusal(reply.json())
        return self._decode(rpc, reply.content)

    def watch(self, table_id, **fields):
        rpc = "WatchTable"
        body = self.body(rpc, self.encode(rpc, {"tableId": table_id} | fields))
        connection = http.client.HTTPConnection("127.0.0.1", self.server.http_port)
        connection.request("POST", f"/{SERVICE}/{rpc}", body, self._headers(rpc))
        own_socket = connection.sock

        def messages():
            with contextlib.closing(connection), connection.getresponse() as reply:
                assert reply.status == 200
                assert reply.headers["content-type"].startswith(FORMS[self.protocol][1])
                yield from self._messages(rpc, iter(reply.read1, b""))

        def hang_up():
            with contextlib.suppress(OSError):
                own_socket.shutdown(socket.SHUT_RDWR)

        return Watch(messages(), hang_up)

    def encode(self, rpc, fields):
        if self.protocol.endswith("json"):
            return json.dumps(fields).encode()
        return ParseDict(fields, getattr(service_pb2, f"{rpc}Request")()).SerializeToString()

    def body(self, rpc, message, flags=0):
        body = envelope(message, flags) if self._has_envelopes(rpc) else message
        return base64.b64encode(body) if self.protocol.endswith("text") else body

    def _headers(self, rpc):
        return self.headers | {"content-type": FORMS[self.protocol][rpc == "WatchTable"]}

    def _has_envelopes(self, rpc):
        return rpc == "WatchTable" or self.protocol.startswith("grpc-web")

    def _decode(self, rpc, data):
        if self.protocol.endswith("json"):
            return json.loads(data)
        message = getattr(service_pb2, f"{rpc}Response").FromString(data)
        is_whole = rpc != "WatchTable" or message.HasField("table")
        return MessageToDict(message, always_print_fields_with_no_presence=is_whole)

    def _messages(self, rpc, chunks):
        pending = b""
        for chunk in _from_base64(chunks) if self.protocol.endswith("text") else chunks:
            pending += chunk
            while len(pending) >= 5 and len(pending) >= (end := 5 + int.from_bytes(pending[1:5])):
                flags, data, pending = pending[0], pending[5:end], pending[end:]
                if flags == 0:
                    yield self._decode(rpc, data)
                else:
                    assert flags == (0x80 if self.protocol.startswith("grpc-web") else 2)
                    return (_check_trailers if flags == 0x80 else _check_end)(data)
        raise ConnectionError("The reply was cut short")


def connect_refusal(error):
    info = ErrorInfo()
    for detail in error.get("details", ()):
        assert detail["type"] == "google.rpc.ErrorInfo"
        info.ParseFromString(base64.b64decode(detail["value"] + "=="))
    return _refusal(info, error["message"], error["code"].upper())


def _check_end(data):
    if error := json.loads(data).get("error"):
        raise connect_refusal(error)


def _check_trailers(data):
    trailers = dict(line.split(": ", 1) for line in data.decode().splitlines())
    if code := int(trailers["grpc-status"]):
        status = Status.FromString(
            base64.b64decode(trailers.get("grpc-status-details-bin", "") + "==")
        )
        info = ErrorInfo()
        assert all(detail.Unpack(info) for detail in status.details)
        raise _refusal(info, unquote(trailers["grpc-message"]), Code.Name(code))


def _refusal(info, detail, code):
    assert info.domain == ("cardtable" if info.reason else "")
    return Refused(info.reason or None, detail, dict(info.metadata), code=code)


def _from_base64(chunks):
    pending = b""
    for chunk in chunks:
        pending += chunk
        whole = len(pending) // 4 * 4
        yield from map(base64.b64decode, re.findall(rb"[^=]+=*", pending[:whole]))
        pending = pending[whole:]

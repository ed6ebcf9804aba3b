"""A gRPC server that passes everything on to a replica, notes it, and lets a test interfere."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import grpc

from cardtable_client.gen import service_pb2
from cardtable_client.gen.session_pb2 import SessionRequest, SessionResponse
from tests.support.waiting import PATIENCE


@dataclass(eq=False)
class Call:
    rpc: str
    headers: dict
    request: object
    """For a session, its `start`."""
    sent: list = field(default_factory=list)
    """The messages that a session has sent to the client."""


class Relay(grpc.GenericRpcHandler):
    """Set `before_reply(call, context)` to act on a unary call that the replica has accepted, and
    `in_place_of(message)` to give the messages that a session sends for one of the replica's."""

    def __init__(self, replica, tls=None):
        self.before_reply = lambda call, context: None
        self.in_place_of = lambda message: [message]
        self._calls = []
        self._channel = grpc.insecure_channel(replica.grpc_address)
        self._server = grpc.server(
            ThreadPoolExecutor(8), [self], options=[("grpc.so_reuseport", 0)]
        )
        if tls:
            self.port = self._server.add_secure_port("127.0.0.1:0", tls)
        else:
            self.port = self._server.add_insecure_port("127.0.0.1:0")
        self._server.start()

    def calls(self, *rpcs):
        return [call for call in self._calls if call.rpc in rpcs]

    def close(self):
        self._server.stop(None).wait()
        self._channel.close()

    def service(self, details):
        rpc = details.method.rpartition("/")[2]
        metadata = details.invocation_metadata
        headers = {k: v for k, v in metadata if k.startswith(("authorization", "cardtable"))}

        def unary(data, context):
            call = Call(rpc, headers, getattr(service_pb2, f"{rpc}Request").FromString(data))
            self._calls.append(call)
            try:
                send = self._channel.unary_unary(details.method)
                reply = send(data, metadata=tuple(headers.items()), timeout=PATIENCE)
            except grpc.RpcError as error:
                _repeat(error, context)
            self.before_reply(call, context)
            return reply

        def session(requests, context):
            data = next(requests)
            call = Call(rpc, headers, SessionRequest.FromString(data).start)
            self._calls.append(call)
            send = self._channel.stream_stream(details.method)
            replies = send(iter([data]), metadata=tuple(headers.items()))
            if not context.add_callback(replies.cancel):
                replies.cancel()
            try:
                for reply in replies:
                    for message in self.in_place_of(SessionResponse.FromString(reply)):
                        call.sent.append(message)
                        yield message.SerializeToString()
            except grpc.RpcError as error:
                _repeat(error, context)

        if rpc == "Session":
            return grpc.stream_stream_rpc_method_handler(session)
        return grpc.unary_unary_rpc_method_handler(unary)


def _repeat(error, context):
    context.set_trailing_metadata(error.trailing_metadata())
    context.abort(error.code(), error.details())

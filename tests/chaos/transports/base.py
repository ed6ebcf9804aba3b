"""The interface of every way to follow a table and move at it.

`updates(cursor)` yields a `View` for each update of one connection. `move(request)` takes a
SessionMove and returns the `Update` that acknowledged it. Both raise `Failure`.
"""

import asyncio
import contextlib

import grpc
from google.rpc import error_details_pb2, status_pb2

from tests.chaos.transports.http_client import Failure

SERVICE = "/cardtable.v1.CardTableService/"
HINT = "cardtable-table"


class Route:
    """The way to a balancer or a replica, for the clients of one table."""

    def __init__(self, endpoint, *, narrow=False):
        self.endpoint = endpoint
        self.narrow = narrow
        self._channel = None

    @property
    def channel(self):
        if self._channel is None:
            options = {
                "grpc.enable_http_proxy": 0,
                "grpc.enable_retries": 0,
                "grpc.use_local_subchannel_pool": 1,
                "grpc.initial_reconnect_backoff_ms": 100,
                "grpc.max_reconnect_backoff_ms": 500,
                "grpc.http2.bdp_probe": 0,
            }
            address = self.endpoint.grpc_address
            self._channel = grpc.aio.insecure_channel(address, list(options.items()))
        return self._channel

    async def close(self):
        if channel := self._channel:
            self._channel = None
            await channel.close()


class Transport:
    is_json = False

    def __init__(self, route, table_id, credential, *, compact=False):
        self.route = route
        self.table_id = table_id
        self.credential = credential
        self.compact = compact
        self.metadata = (("authorization", f"Bearer {credential}"), (HINT, table_id))

    def close(self):
        pass


def reason_in(status):
    """The reason in a serialized google.rpc.Status."""
    info = error_details_pb2.ErrorInfo(reason="BROKEN")
    for detail in status_pb2.Status.FromString(status).details:
        detail.Unpack(info)
    return info.reason


@contextlib.contextmanager
def grpc_call(call):
    try:
        with grpc_errors():
            yield call
    finally:
        call.cancel()


@contextlib.contextmanager
def grpc_errors():
    try:
        yield
    except grpc.aio.AioRpcError as error:
        trailers = dict(tuple(error.trailing_metadata() or ()))
        raise Failure(reason_in(trailers.get("grpc-status-details-bin", b""))) from None
    except asyncio.CancelledError:
        # This is also how grpc.aio says that another task has cancelled the call.
        if asyncio.current_task().cancelling():
            raise
        raise Failure from None

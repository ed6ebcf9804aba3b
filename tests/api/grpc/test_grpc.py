"""gRPC's side of a call, health and reflection."""

import grpc
import pytest
from google.protobuf.descriptor_pool import DescriptorPool
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub
from grpc_reflection.v1alpha import reflection_pb2
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from cardtable.wire.gen import service_pb2 as pb
from tests.api.sessions import grpc_refusals
from tests.support.caller import ROUTES, SERVICE
from tests.support.errors import refused
from tests.support.replica import api_key
from tests.support.waiting import PATIENCE

KEY = ("authorization", f"Bearer {api_key()}")
LARGE = pb.GetTableRequest(table_id="x" * 65_536).SerializeToString()


@pytest.mark.parametrize("rpc", ["GetTable", "WatchTable"])
@pytest.mark.parametrize(
    ("messages", "metadata", "reason"),
    [
        ([LARGE], [], "REQUEST_TOO_LARGE"),
        ([b"\xff"], [], "BAD_CREDENTIAL"),
        ([b"\xff"], [KEY], "INVALID_REQUEST"),
        ([b"\n\x01\xff"], [KEY], "INVALID_REQUEST"),
        ([], [KEY], "INVALID_REQUEST"),
        ([b""], [KEY, KEY], "BAD_CREDENTIAL"),
    ],
    ids=["size first", "credential next", "garbage", "not UTF-8", "no message", "two credentials"],
)
def test_a_bad_request_has_a_reason(replica, rpc, messages, metadata, reason):
    method = replica.channel.stream_unary(f"/{SERVICE}/{rpc}")
    with refused(reason), grpc_refusals():
        method(iter(messages), metadata=metadata, timeout=PATIENCE)


def test_a_huge_request_is_cut_off_with_the_same_code(replica):
    with pytest.raises(grpc.RpcError) as caught:
        replica.channel.unary_unary(f"/{SERVICE}/GetTable")(LARGE * 20, timeout=PATIENCE)
    assert caught.value.code() is grpc.StatusCode.RESOURCE_EXHAUSTED


@pytest.mark.parametrize("credential", [[KEY], []], ids=["accepted", "refused"])
def test_the_request_id_comes_back_in_the_trailers(replica, credential):
    method = replica.channel.unary_unary(f"/{SERVICE}/ListTables")
    call = method.future(b"", metadata=[*credential, ("x-request-id", "trace-1")], timeout=PATIENCE)
    assert dict(call.trailing_metadata())["x-request-id"] == "trace-1"


def test_reflection_describes_the_service_to_a_stranger(replica):
    database = ProtoReflectionDescriptorDatabase(replica.channel)
    assert {SERVICE, "grpc.health.v1.Health"} <= set(database.get_services())
    service = DescriptorPool(database).FindServiceByName(SERVICE)
    assert set(service.methods_by_name) >= {*ROUTES, "Session"}


def test_reflection_answers_under_its_newer_name(replica):
    method = replica.channel.stream_stream(
        "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo"
    )
    request = reflection_pb2.ServerReflectionRequest(list_services="").SerializeToString()
    (reply,) = method(iter([request]), timeout=PATIENCE)
    assert SERVICE.encode() in reply


def test_health_and_the_probes_follow_redis(servers):
    redis = servers.redis()
    replica = servers.replica(redis)
    health = HealthStub(replica.channel)
    updates = health.Watch(HealthCheckRequest(service=SERVICE), timeout=2 * PATIENCE)

    def state():
        watched = next(updates).status
        assert health.Check(HealthCheckRequest()).status == watched
        assert replica.http.get("/healthz").status_code == 200
        return HealthCheckResponse.ServingStatus.Name(watched), replica.http.get("/readyz").json()

    assert state() == ("SERVING", {"status": "ok"})
    with pytest.raises(grpc.RpcError, match="NOT_FOUND"):
        health.Check(HealthCheckRequest(service="other"))
    redis.kill()
    status, problem = state()
    assert (status, problem["reason"]) == ("NOT_SERVING", "STORE_UNAVAILABLE")
    redis.start()
    assert state()[0] == "SERVING"
    assert replica.stop() == 0
    assert [update.status for update in updates] == [HealthCheckResponse.NOT_SERVING]

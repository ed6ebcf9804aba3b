"""What docs/clients.md tells a team that has no library: grpcurl, protoc and reading an error."""

import json
import re
import sys

import grpc
import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from google.protobuf.message_factory import GetMessages

from tests.clients.kit import ROOT, examples, run
from tests.support.processes import require_program
from tests.support.replica import api_key


def test_the_grpcurl_commands(replicas, tmp_path):
    require_program("grpcurl")
    blocks = [block for block in examples("docs/clients.md", "sh") if "grpcurl" in block]
    script = "".join(blocks).replace("127.0.0.1:50051", replicas[0].grpc_address)
    (tmp_path / "proto").symlink_to(ROOT / "proto")
    output = run("bash", "-ec", script, cwd=tmp_path, API_KEY=api_key())

    assert "cardtable.v1.CardTableService.Session\n" in output
    assert "message PlayRequest {" in output
    created, listed = map(json.loads, re.findall(r'^\{\n  "table.*?^\}', output, re.M | re.S))
    assert created["table"]["you"]["seat"] == 0
    assert listed["tables"][0]["game"] == "GAME_KING"
    assert (tmp_path / "cardtable.binpb").read_bytes().count(b"cardtable/v1/table.proto")
    assert (tmp_path / "fetched/cardtable/v1/service.proto").exists()


@pytest.mark.slow
def test_the_protoc_command_writes_all_that_a_client_needs(tmp_path):
    require_program("protoc")
    (script,) = [block for block in examples("docs/clients.md", "sh") if "--cpp_out" in block]
    (tmp_path / "proto").symlink_to(ROOT / "proto")
    run("bash", "-ec", script, cwd=tmp_path)

    gen = tmp_path / "gen"
    headers = "".join(path.read_text() for path in gen.rglob("*.pb.h"))
    assert "class ErrorInfo " in headers
    included = re.findall(r'#include "((?:cardtable|google/api|google/rpc)/.*)"', headers)
    assert included
    assert [name for name in included if not (gen / name).exists()] == []


def test_an_error_can_be_read_with_the_proto_folder_alone(replicas, tmp_path):
    saved = tmp_path / "all.binpb"
    protoc = [sys.executable, "-m", "grpc_tools.protoc", "-I.", "--include_imports", f"-o{saved}"]
    folder = ROOT / "proto"
    run(*protoc, *(path.relative_to(folder) for path in folder.rglob("*.proto")), cwd=folder)
    types = GetMessages(FileDescriptorSet.FromString(saved.read_bytes()).file)

    request = types["cardtable.v1.CreateTableRequest"](game="GAME_KING", deal_count=-1)
    with grpc.insecure_channel(replicas[0].grpc_address) as channel:
        create = channel.unary_unary("/cardtable.v1.CardTableService/CreateTable")
        with pytest.raises(grpc.RpcError) as caught:
            create(request.SerializeToString(), metadata=[("authorization", f"Bearer {api_key()}")])

    trailer = dict(caught.value.trailing_metadata())["grpc-status-details-bin"]
    details = {
        one.type_url: one.value for one in types["google.rpc.Status"].FromString(trailer).details
    }
    info = types["google.rpc.ErrorInfo"].FromString(
        details["type.googleapis.com/google.rpc.ErrorInfo"]
    )
    assert (info.domain, info.reason) == ("cardtable", "INVALID_REQUEST")
    assert info.metadata["field"] == "dealCount"

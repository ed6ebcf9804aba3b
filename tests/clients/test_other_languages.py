"""The grpcurl commands of docs/clients.md."""

import json
import re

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

"""docs/api.md keeps up with the proto and the server."""

import json
import re
from pathlib import Path

from cardtable.api.openapi.schemas import camel
from cardtable.errors import Reason
from cardtable.wire.encoding.descriptors import RPCS
from cardtable.wire.gen.event_pb2 import TableEvent
from cardtable.wire.gen.table_pb2 import Table, Timing
from cardtable.wire.outbound.problems import STATUSES
from tests.support.tables import new_table

PAGE = (Path(__file__).parents[2] / "docs" / "api.md").read_text(encoding="utf-8")


def row_words(first_cell):
    """The code words in the table rows that begin with this cell."""
    rows = [line for line in PAGE.splitlines() if line.startswith(f"| {first_cell} |")]
    return set(re.findall(r"`([^`]+)`", "".join(rows)))


def names(descriptor):
    return {field.json_name for field in descriptor.fields}


def test_every_call_is_listed_with_its_route_and_fields():
    for rpc in RPCS:
        if rpc.http:
            route = f"{rpc.http.method} {camel(rpc.http.path)}".replace("/v1/tables/{tableId}", "T")
            fields = names(rpc.request.DESCRIPTOR) - {"tableId", "requestId"}
            assert {route, *fields} <= row_words(f"`{rpc.name}`")


def test_every_event_and_every_field_of_a_table_is_listed():
    for kind in TableEvent.DESCRIPTOR.oneofs_by_name["kind"].fields:
        assert names(kind.message_type) <= row_words(f"`{kind.json_name}`")
    for name in names(Table.DESCRIPTOR) | names(Timing.DESCRIPTOR):
        assert f"`{name}`" in PAGE


def test_every_reason_is_listed_under_its_status():
    for reason in Reason:
        assert reason.name in row_words(STATUSES[reason].http_status)


def test_the_problem_shown_is_one_that_the_server_sends(replica, rest):
    table = new_table(rest)
    table.deal("2C 3C 5C 6C 7C 8C 9C 10C QC KC AC", "4C JC 2H", firstSeat=0)
    table.call(0, "DeclareContract", contract="CONTRACT_NO_TRICKS")
    table.play(0, "2C")
    reply = replica.http.post(
        f"/v1/tables/{table.id}/play", json={"cards": ["2H"]}, headers=table.caller(1).headers
    )
    assert reply.json() == json.loads(re.search(r"```json\n(.*?)```", PAGE, re.DOTALL)[1])

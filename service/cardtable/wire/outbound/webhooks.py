"""The body of a webhook."""

from cardtable.tables.callers import Caller
from cardtable.wire.encoding.json_out import to_json
from cardtable.wire.encoding.pieces import JSON
from cardtable.wire.outbound.views import Views
from cardtable.wire.values.times import timestamp


def table_ended_body(views: Views) -> bytes:
    table = views.table
    assert table.ending is not None
    time = timestamp(table.ending.time)
    assert time is not None
    view = views.piece(JSON, Caller(table.settings.tenant, is_portal=True), table.ending.time)
    return b'{"type":"table.ended","timestamp":%b,"data":{"table":{%b}}}' % (to_json(time), view)

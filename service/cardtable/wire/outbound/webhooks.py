"""The body of a webhook."""

from msgspec import json

from cardtable.tables.callers import Caller
from cardtable.tables.webhook_events import WebhookEvent
from cardtable.wire.encoding.json_out import to_json
from cardtable.wire.encoding.pieces import JSON
from cardtable.wire.outbound.views import Views
from cardtable.wire.values.times import timestamp


def table_ended_body(views: Views) -> bytes:
    assert views.table.ending is not None
    return webhook_body(views, WebhookEvent("table.ended"), views.table.ending.time)


def webhook_body(views: Views, event: WebhookEvent, now: int) -> bytes:
    time = timestamp(now)
    assert time is not None
    view = views.piece(JSON, Caller(views.table.settings.tenant, is_portal=True), now)
    data = b'"table":{%b}' % view
    if event.seat is not None:
        data += b',"seat":%d,"playerId":%b' % (event.seat, json.encode(event.player_id))
    return b'{"type":"%b","timestamp":%b,"data":{%b}}' % (event.kind.encode(), to_json(time), data)

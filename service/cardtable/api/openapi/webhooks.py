"""The requests that the service sends to a portal. Their bodies are not in the proto."""

from cardtable.api.http_replies import JSON
from cardtable.api.openapi.schemas import Json, open_enum, reference
from cardtable.tables.webhook_events import DEAL_FINISHED, PLAYER_LEFT, TURN_STARTED
from cardtable.wire.gen.table_pb2 import Table

_ENDED = "table.ended"
_SUMMARIES = {
    _ENDED: "A table has ended, for any reason.",
    DEAL_FINISHED: "A deal has been scored.",
    TURN_STARTED: "The table has begun to wait for a person's move.",
    PLAYER_LEFT: "A person has left, or was removed by a ban or an erasure.",
}
_HEADERS = {
    "webhook-id": "The same in every attempt to deliver this webhook. Use it to notice a repeat.",
    "webhook-timestamp": "When this attempt was made, in seconds since 1970.",
    "webhook-signature": "For each of the tenant's secrets, `v1,` and a signature, with spaces "
    "between them. Check it against the raw body with a Standard Webhooks library.",
}
_REPLIES = {
    "2XX": "Delivered. Answer a `type` that you do not know in this way too.",
    "410": "The address wants no more webhooks. They are kept, and tried only now and then.",
    "default": "It is tried again, after a growing pause or `Retry-After`, for three days.",
}
_OF_A_PERSON = f"Only in `{TURN_STARTED}` and `{PLAYER_LEFT}`."


def webhooks() -> Json:
    return {kind: {"post": _operation(kind)} for kind in _SUMMARIES}


def webhook_schemas() -> Json:
    """Every kind has the same body, so that a receiver can read it before it knows the kind."""
    table = "The table just after the change, as an API key sees it: with labels, and no hand."
    return {
        "Webhook": {
            "type": "object",
            "description": "The body of a webhook.",
            "properties": {
                "type": {**open_enum(list(_SUMMARIES)), "description": "What has happened."},
                "timestamp": {"type": "string", "format": "date-time", "description": "When."},
                "data": {"$ref": "#/components/schemas/WebhookData", "description": "Where."},
            },
            "required": ["type", "timestamp", "data"],
        },
        "WebhookData": {
            "type": "object",
            "description": "What a webhook is about.",
            "properties": {
                "table": {**reference(Table.DESCRIPTOR), "description": table},
                "seat": {"type": "integer", "description": f"The person's seat. {_OF_A_PERSON}"},
                "playerId": {"type": "string", "description": f"The person. {_OF_A_PERSON}"},
            },
            "required": ["table"],
        },
    }


def _operation(kind: str) -> Json:
    when = "for every table" if kind == _ENDED else "for tables that list it in `webhookEvents`"
    header = {"in": "header", "required": True, "schema": {"type": "string"}}
    return {
        "operationId": f"On{kind.title().replace('.', '')}",
        "tags": ["webhooks"],
        "summary": _SUMMARIES[kind],
        "description": f"Sent {when}, to the tenant's address in `CARDTABLE_WEBHOOKS`. Webhooks "
        "can come more than once, and in any order.",
        "security": [],
        "parameters": [
            {"name": name, "description": text, **header} for name, text in _HEADERS.items()
        ],
        "requestBody": {
            "required": True,
            "content": {JSON: {"schema": {"$ref": "#/components/schemas/Webhook"}}},
        },
        "responses": {status: {"description": text} for status, text in _REPLIES.items()},
    }

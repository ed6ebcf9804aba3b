"""The OpenAPI document, derived from the proto and its comments."""

from http import HTTPStatus

import msgspec

from cardtable.api import calls
from cardtable.api.http_replies import EVENT_STREAM, JSON, PROBLEM_JSON, problem_reply
from cardtable.api.openapi.examples import REFUSALS
from cardtable.api.openapi.schemas import Json, camel, described, field_schema, reference, schemas
from cardtable.api.openapi.webhooks import webhook_schemas, webhooks
from cardtable.errors import Reason, Refusal
from cardtable.wire.encoding.descriptors import (
    RPCS,
    SERVICE,
    Descriptor,
    HttpRule,
    Rpc,
    is_required,
)
from cardtable.wire.gen.error_pb2 import ErrorReason, Problem
from cardtable.wire.outbound.problems import STATUSES

_ABOUT_REST = """\
Replies are ProtoJSON, and zeros and empty lists are always written. Requests may also use \
snake_case names, and enum values in any case with or without their prefix (`king`, \
`no-last-two`). An unknown field or value is refused by name.

A later server may send fields and enum values that are not in this document: skip them. So that a \
generated client can, an enum field is a plain string, with its values in `x-extensible-enum`.

Live sessions are a WebSocket at `/v1/session`, which OpenAPI cannot describe. Each message is a \
`SessionRequest` or a `SessionResponse` of `cardtable/v1/session.proto`: in binary, or as JSON \
with the subprotocol `cardtable.v1.json`."""

_TEXT = {"type": "string"}
_REPLY_HEADERS = {calls.REQUEST_ID: {"$ref": "#/components/headers/RequestId"}}
_ROUTING_REASONS = (Reason.ROUTE_NOT_FOUND, Reason.METHOD_NOT_ALLOWED)


def document() -> Json:
    paths: Json = {}
    messages: list[Descriptor] = [Problem.DESCRIPTOR]
    for rpc in RPCS:
        if rule := rpc.http:
            paths.setdefault(camel(rule.path), {})[rule.method.lower()] = _operation(rpc, rule)
            request: Descriptor = rpc.request.DESCRIPTOR
            enums = [field.enum_type for field in request.fields if field.enum_type]
            messages += [rpc.response.DESCRIPTOR, *([request] if rule.has_body else enums)]
    paths["/healthz"] = _probe("Healthz", "Says that the process is alive.", {})
    paths["/readyz"] = _probe(
        "Readyz", "Says that Redis answers and the replica is not stopping.", _failures([503])
    )
    whole = {
        "openapi": "3.1.0",
        "info": {
            "title": "cardtable",
            "version": "1",
            "description": f"{described(SERVICE.full_name)}\n\n{_ABOUT_REST}",
            "license": {"name": "Apache-2.0", "identifier": "Apache-2.0"},
        },
        "tags": [{"name": "calls"}, {"name": "probes"}, {"name": "webhooks"}],
        "security": [{"bearer": []}],
        "paths": paths,
        "webhooks": webhooks(),
        "components": {
            "schemas": schemas(messages) | webhook_schemas(),
            "responses": dict(map(_failure, REFUSALS)),
            **_shared_parts(),
        },
    }
    # A copy, in which no two places share an object and the caller may change anything.
    copy: Json = msgspec.json.decode(msgspec.json.encode(whole))
    return copy


def _operation(rpc: Rpc, rule: HttpRule) -> Json:
    summary, _, description = described(f"{SERVICE.full_name}.{rpc.name}").partition("\n\n")
    request: Descriptor = rpc.request.DESCRIPTOR
    in_path = [field for field in request.fields if f"{{{field.name}}}" in rule.path]
    in_query = [] if rule.has_body else [field for field in request.fields if field not in in_path]
    headers = ["Player", "RequestId", *(["LastEventId"] if rpc.server_streams else [])]
    statuses = [400, 401, 403, 409, 413, 429, 500, 503]
    if in_path or rule.has_body:
        statuses.append(404)
    operation: Json = {
        "operationId": rpc.name,
        "tags": ["calls"],
        "summary": summary,
        **({"description": description} if description else {}),
        "parameters": [
            *(_parameter(field, "path") for field in in_path),
            *(_parameter(field, "query") for field in in_query),
            *({"$ref": f"#/components/parameters/{name}"} for name in headers),
        ],
        "responses": {"200": _success(rpc), **_failures(statuses)},
    }
    if rule.has_body:
        operation["requestBody"] = {
            "required": any(is_required(field) for field in request.fields if field not in in_path),
            "content": {JSON: {"schema": reference(request)}},
        }
    return operation


def _parameter(field: Descriptor, place: str) -> Json:
    return {
        "name": field.json_name,
        "in": place,
        "required": is_required(field),
        "description": described(field.full_name),
        # A client only sends a parameter, so its values can be a closed list.
        "schema": reference(field.enum_type) if field.enum_type else field_schema(field),
    }


def _success(rpc: Rpc) -> Json:
    response = rpc.response.DESCRIPTOR
    description = described(response.full_name)
    content = {JSON: {"schema": reference(response)}}
    if rpc.server_streams:
        description = (
            f"Server-Sent Events. An update's `id` is its cursor and its `data` is a "
            f"{response.name}. A stream that fails ends with `event: error`, whose `data` is a "
            f"Problem. A comment line comes at least every 15 seconds."
        )
        data = {"anyOf": [reference(response), reference(Problem.DESCRIPTOR)]}
        properties = {
            "id": _TEXT,
            "event": _TEXT,
            "data": {**_TEXT, "contentMediaType": JSON, "contentSchema": data},
        }
        event = {"type": "object", "description": "One event.", "properties": properties}
        content = {EVENT_STREAM: {"schema": event}}
    return {"description": description, "headers": _REPLY_HEADERS, "content": content}


def _failure_name(status: int) -> str:
    return f"Problem{status}"


def _failures(statuses: list[int]) -> Json:
    return {
        str(status): {"$ref": f"#/components/responses/{_failure_name(status)}"}
        for status in sorted(statuses)
    }


def _failure(example: Refusal) -> tuple[str, Json]:
    """The reply with the example's status, and every reason that comes with that status."""
    status, _, body = problem_reply(example)
    lines = ["Refused, with one of these reasons:", ""]
    for reason in Reason:
        if STATUSES[reason].http_status == status and reason not in _ROUTING_REASONS:
            text = described(f"{ErrorReason.DESCRIPTOR.full_name}.ERROR_REASON_{reason.name}")
            lines.append(f"- `{reason.name}`: {text.partition('. ')[2]}")
    headers: Json = dict(_REPLY_HEADERS)
    if status in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE):
        headers["retry-after"] = {"description": "Seconds to wait.", "schema": {"type": "integer"}}
    media = {"schema": reference(Problem.DESCRIPTOR), "example": msgspec.json.decode(body)}
    reply = {"description": "\n".join(lines), "headers": headers, "content": {PROBLEM_JSON: media}}
    return _failure_name(status), reply


def _probe(name: str, summary: str, failures: Json) -> Json:
    schema = {"type": "object", "properties": {"status": {**_TEXT, "examples": ["ok"]}}}
    success = {"description": "It is so.", "content": {JSON: {"schema": schema}}}
    operation = {"operationId": name, "tags": ["probes"], "summary": summary, "security": []}
    return {"get": {**operation, "responses": {"200": success, **failures}}}


def _shared_parts() -> Json:
    def header(name: str, description: str) -> Json:
        return {"name": name, "in": "header", "description": description, "schema": _TEXT}

    return {
        "securitySchemes": {
            "bearer": {
                "type": "http",
                "scheme": "bearer",
                "description": "An API key, or a player token from `POST /v1/tokens`.",
            }
        },
        "parameters": {
            "Player": header(calls.PLAYER, "With an API key: the id of the player to act as."),
            "RequestId": header(
                calls.REQUEST_ID,
                "Names this request in the server's logs. It does not make a retry safe: the "
                "`requestId` field does.",
            ),
            "LastEventId": header(
                "last-event-id", "The cursor to resume from. Overrides `cursor`."
            ),
        },
        "headers": {
            "RequestId": {"description": "The request's name in the logs.", "schema": _TEXT}
        },
    }

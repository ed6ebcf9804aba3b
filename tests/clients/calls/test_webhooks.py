"""Both clients' helpers for webhooks, on the same requests."""

import base64
import io
import json
from datetime import UTC, datetime, timedelta
from email.message import Message

import httpx
import pytest
import standardwebhooks

from cardtable_client import CardTableError, verify_webhook
from tests.clients.kit import run

OLD, NEW, OTHER = ("whsec_" + base64.b64encode(c * 32).decode() for c in (b"o", b"\xff", b"x"))
TIME = "2026-03-01T10:00:00.250Z"
TURN = {
    "type": "turn.started",
    "timestamp": TIME,
    "data": {
        "table": {"id": "t", "seats": [{"displayName": "민준"}]},
        "seat": 0,
        "playerId": "ann",
    },
}
READ = ["msg_1", "turn.started", TIME, "t", 0, "ann"]
IN_NODE = """
import { readFileSync } from "node:fs";
import { verifyWebhook } from "@cardtable/client";
const [cases, outcomes] = [JSON.parse(readFileSync(process.argv[2])), {}];
for (const [name, [text, plain, secret]] of Object.entries(cases)) {
  const bytes = typeof text === "string" ? new TextEncoder().encode(text) : undefined;
  const forms = [[text, plain]];
  if (bytes) forms.push([Buffer.from(text), new Headers(plain)]);
  if (bytes) forms.push([bytes.buffer, new Map(Object.entries(plain))]);
  const read = (w) => [w.id, w.type, w.time, w.table.id, w.seat ?? null, w.playerId ?? null];
  outcomes[name] = await Promise.all(
    forms.map((form) => verifyWebhook(...form, secret).then(read, (error) => error.reason)),
  );
}
console.log(JSON.stringify(outcomes));
"""


def signed(message=TURN, secrets=(NEW,), age=0, between=" "):
    body = json.dumps(message, ensure_ascii=False)
    sent = datetime.now(UTC) - timedelta(seconds=age)
    each = [standardwebhooks.Webhook(secret).sign("msg_1", sent, body) for secret in secrets]
    return body, {
        "webhook-id": "msg_1",
        "webhook-timestamp": str(int(sent.timestamp())),
        "webhook-signature": between.join(each),
    }


def cases():
    """By name: a body, its headers, the receiver's secret, and what must come of them."""
    body, headers = signed()
    newer_table = {"id": "t", "game": "GAME_BRIDGE", "mood": {"a": 1}}
    newer_fields = TURN | {"data": TURN["data"] | {"table": newer_table, "more": 1}, "api": 2}
    newer_kind = {"type": "tenant.warned", "timestamp": TIME, "data": {"why": "x"}}
    junk = f"v2a,abc v1,!! nonsense {headers['webhook-signature']}"
    bad, mistake = "BAD_WEBHOOK", "INVALID_REQUEST"
    return {
        "plain": (body, headers, NEW, READ),
        "capitals": (body, {k.title(): v for k, v in headers.items()}, NEW, READ),
        "lists": (body, {k: [v] for k, v in headers.items()}, NEW, READ),
        "first of two signatures": (*signed(secrets=(NEW, OLD)), NEW, READ),
        "second of two signatures": (*signed(secrets=(OLD, NEW)), NEW, READ),
        "joined by a proxy": (*signed(secrets=(NEW, OLD), between=", "), NEW, READ),
        "joined by WSGI": (*signed(secrets=(OLD, NEW), between=","), NEW, READ),
        "other schemes": (body, headers | {"webhook-signature": junk}, NEW, READ),
        "two secrets": (body, headers, [OLD, NEW], READ),
        "a secret from a file": (body, headers, f" {NEW}\r\n", READ),
        "three minutes old": (*signed(age=180), NEW, READ),
        "newer fields": (*signed(newer_fields), NEW, READ),
        "newer kind": (*signed(newer_kind), NEW, ["msg_1", "tenant.warned", TIME, "", None, None]),
        "too old": (*signed(age=310), NEW, bad),
        "from the future": (*signed(age=-500), NEW, bad),
        "no time": (body, headers | {"webhook-timestamp": "NaN"}, NEW, bad),
        "another body": (body.replace("ann", "eve"), headers, NEW, bad),
        "another id": (body, headers | {"webhook-id": "msg_2"}, NEW, bad),
        "another secret": (body, headers, OTHER, bad),
        "no headers": (body, {}, NEW, bad),
        "signed nonsense": (*signed([1]), NEW, bad),
        "parsed first": (TURN, headers, NEW, mistake),
        "the operator's whole setting": (body, headers, f"acme:{NEW}", mistake),
        "an empty secret": (body, headers, "", mistake),
        "an unset secret": (body, headers, None, mistake),
        "no secrets": (body, headers, [], mistake),
    }


def in_python(body, headers, secret):
    try:
        w = verify_webhook(body, headers, secret)
    except CardTableError as error:
        return error.reason
    time = w.time.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return [w.id, w.type, time, w.table.id, w.seat, w.player_id]


@pytest.mark.parametrize("name", cases())
def test_the_python_helper(name):
    *request, expected = cases()[name]
    assert in_python(*request) == expected


def test_the_python_helper_takes_headers_as_frameworks_have_them():
    body, headers = signed()
    standard = Message()
    for name, value in headers.items():
        standard[name.title()] = value
    wsgi = {f"HTTP_{k.upper().replace('-', '_')}": v for k, v in headers.items()}
    asgi = [(name.encode(), value.encode()) for name, value in headers.items()]
    for form in (standard, wsgi | {"wsgi.input": io.BytesIO()}, asgi, httpx.Headers(headers)):
        assert verify_webhook(body.encode(), form, NEW).table.seats[0].display_name == "민준"


def test_the_typescript_helper(node_project, tmp_path):
    made, requests = cases(), tmp_path / "requests.json"
    requests.write_text(json.dumps(made))
    (node_project / "webhooks.mjs").write_text(IN_NODE)
    outcomes = json.loads(run("node", "webhooks.mjs", requests, cwd=node_project))
    for name, (*_, expected) in made.items():
        assert outcomes[name] in ([expected], [expected] * 3), name

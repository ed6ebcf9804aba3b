"""Logs, metrics and traces say what happened, and hold no hand, seed or credential."""

import gzip
import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from cardtable.store.keys import table_keys
from tests.support.caller import PROTOCOLS
from tests.support.errors import refused
from tests.support.ports import free_port
from tests.support.probes import log_lines, metric, metrics_text
from tests.support.replica import TOKEN_SECRET, api_key
from tests.support.tables import GAMES, STEADY, new_table, of_kind
from tests.support.topologies import Access, Single
from tests.support.waiting import wait_until
from tests.support.web_server import WebServer

ROOT = Path(__file__).parents[2]
TRACE_ID, PARENT_ID = "1af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
PASSWORD = "the-redis-password"


@pytest.fixture(scope="module")
def seen(module_servers):
    """What a replica reported of two matches, some refusals and a fault, at its most talkative."""
    collector, port = module_servers.add(WebServer()), free_port()
    redis = Single(module_servers, Access(PASSWORD))
    replica = module_servers.replica(
        redis,
        env={"OTEL_EXPORTER_OTLP_ENDPOINT": collector.url, "no_proxy": "127.0.0.1"},
        TRACING=1,
        LOG_LEVEL="debug",
        METRICS_PORT=port,
        SHUTDOWN_DELAY="0s",
        SHUTDOWN_GRACE="30s",
    )
    secrets = [api_key(), TOKEN_SECRET, PASSWORD, "a-wrong-credential"]
    for protocol, game in zip(PROTOCOLS, GAMES, strict=True):
        portal = replica.caller(protocol)
        table = new_table(portal, game, ["ann", STEADY, STEADY, STEADY], dealCount=1)
        ann = portal.with_token("ann")
        with ann.watch(table.id) as watch:
            wait_until(lambda: metric(port, "cardtable_streams") == 1)
            table.deal()
            assert isinstance(ann.attempt("Play", tableId=table.id, cards=["ZZ", "QS"]), str)
            table.play_out()
            watch.until_end()
        with refused("BAD_CREDENTIAL"):
            portal.using("a-wrong-credential").call("GetTable", tableId=table.id)
        secrets += [ann.credential, of_kind("dealFinished", watch.events)[0]["proof"]["seed"]]
        wait_until(lambda: metric(port, "cardtable_streams") == 0)

    headers = {"x-request-id": "ticket-7", "traceparent": f"00-{TRACE_ID}-{PARENT_ID}-01"}
    # With its revision unchanged, the replica would answer from its own sound copy.
    damaged = {"state": "AS KS QS", "revision": "damaged!"}
    redis.master().client.hset(table_keys(table.id).table, mapping=damaged)
    fault = replica.http.get(f"/v1/tables/{table.id}", headers=portal.headers | headers)
    wait_until(lambda: metric(port, "cardtable_tasks"))
    text = metrics_text(port)
    hidden = replica.http.get("/metrics").status_code
    assert replica.stop() == 0
    spans = [span for request in collector.requests_to("/v1/traces") for span in _spans(request)]
    return SimpleNamespace(
        replica=replica, metrics=text, spans=spans, secrets=secrets, fault=fault, hidden=hidden
    )


def _spans(request):
    zipped = request.headers.get("content-encoding") == "gzip"
    body = gzip.decompress(request.body) if zipped else request.body
    for group in ExportTraceServiceRequest.FromString(body).resource_spans:
        assert _attributes(group.resource)["service.name"] == "cardtable"
        for scope in group.scope_spans:
            yield from scope.spans


def _attributes(message):
    return {item.key: item.value.string_value for item in message.attributes}


def test_log_lines_carry_the_callers_request_id_and_the_error_id(seen):
    assert seen.fault.headers["x-request-id"] == "ticket-7"
    fault, call = [line for line in log_lines(seen.replica) if line.get("requestId") == "ticket-7"]
    assert fault["errorId"] == seen.fault.json()["metadata"]["errorId"]
    assert (fault["level"], fault["error"]) == ("error", "DamagedTable")
    assert fault["stack"]
    assert (call["rpc"], call["tenant"], call["result"]) == ("GetTable", "acme", "INTERNAL")


def test_a_span_joins_the_callers_trace_and_is_sent_before_the_replica_exits(seen):
    (span,) = [span for span in seen.spans if span.trace_id.hex() == TRACE_ID]
    assert span.parent_span_id.hex() == PARENT_ID
    assert span.name == "cardtable.v1.CardTableService/GetTable"
    assert span.status.code == span.status.STATUS_CODE_ERROR
    assert _attributes(span) == {
        "cardtable.tenant": "acme",
        "cardtable.request_id": "ticket-7",
        "cardtable.reason": "INTERNAL",
    }
    assert sum(span.name.endswith("/CreateTable") for span in seen.spans) == 2


def test_metrics_count_what_happened_and_are_not_on_the_public_port(seen):
    for line in [
        'cardtable_calls_total{result="OK",rpc="CreateTable"} 2.0',
        'cardtable_calls_total{result="INVALID_CARD",rpc="Play"} 2.0',
        'cardtable_calls_total{result="BAD_CREDENTIAL",rpc="GetTable"} 2.0',
        'cardtable_call_seconds_count{rpc="CreateTable"} 2.0',
        "cardtable_internal_errors_total 1.0",
        "cardtable_store_up 1.0",
    ]:
        assert line in seen.metrics.splitlines()
    assert 'cardtable_timers_fired_total{kind="bot_turn"}' in seen.metrics
    assert seen.hidden == 404


def test_the_docs_and_the_alerts_name_the_metrics_that_there_are(seen):
    def names(text):
        found = re.findall(r"\bcardtable_[a-z_]+", text)
        return {re.sub("_(total|bucket|count|sum|created)$", "", name) for name in found}

    served = names(" ".join(family.name for family in text_string_to_metric_families(seen.metrics)))
    assert names((ROOT / "docs" / "monitoring.md").read_text()) == served
    assert names((ROOT / "deploy" / "alerts.yaml").read_text()) < served


def test_nothing_holds_a_card_a_seed_or_a_credential(seen):
    spans = [f"{span.name} {_attributes(span)} {span.status} {span.events}" for span in seen.spans]
    for text in (seen.replica.logs(), seen.metrics, "\n".join(spans)):
        assert "Play" in text
        assert re.findall(r"\b(?:10|[2-9JQKA])[CDHS]\b", text) == []
        assert [secret for secret in seen.secrets if secret in text] == []

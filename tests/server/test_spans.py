"""The name under which spans are exported."""

import contextlib

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from cardtable.runtime.support.tracing import Trace
from cardtable.server.spans import OpenTelemetry
from tests.support.web_server import WebServer


@pytest.mark.parametrize(
    ("name", "attributes", "expected"),
    [
        ("", "", "cardtable"),
        ("", "team=games", "cardtable"),
        ("", "team=games,service.name=referee", "referee"),
        ("umpire", "service.name=referee", "umpire"),
    ],
)
def test_either_variable_names_the_service(servers, monkeypatch, name, attributes, expected):
    collector = servers.add(WebServer())
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url)
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_COMPRESSION", "none")
    monkeypatch.setenv("OTEL_SERVICE_NAME", name)
    monkeypatch.setenv("OTEL_RESOURCE_ATTRIBUTES", attributes)
    with contextlib.closing(OpenTelemetry()) as tracer, tracer.span("Play", "acme", Trace("r", "")):
        pass
    (request,) = collector.requests
    resource = ExportTraceServiceRequest.FromString(request.body).resource_spans[0].resource
    assert {a.key: a.value.string_value for a in resource.attributes}["service.name"] == expected

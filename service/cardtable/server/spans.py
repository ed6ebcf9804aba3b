"""OpenTelemetry traces: a span for each call. Needs the `tracing` extra."""

from collections.abc import Iterator
from contextlib import contextmanager

import click
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import SERVICE_NAME, OTELResourceDetector, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import SpanKind, StatusCode
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from cardtable.errors import Reason, Refusal
from cardtable.runtime.support.tracing import Trace
from cardtable.wire.outbound.problems import STATUSES

SERVICE = "cardtable.v1.CardTableService"


class OpenTelemetry:
    def __init__(self) -> None:
        # What is passed to `create` overrides the variables, so ask them first.
        name = OTELResourceDetector().detect().attributes.get(SERVICE_NAME) or "cardtable"
        try:
            resource = Resource.create({SERVICE_NAME: name})
            self._provider = TracerProvider(resource=resource, shutdown_on_exit=False)
            self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        except ValueError as error:
            raise click.UsageError(f"An OTEL_ variable is wrong: {error}") from None
        self._tracer = self._provider.get_tracer("cardtable")
        self._propagator = TraceContextTextMapPropagator()

    @contextmanager
    def span(self, rpc: str, tenant: str, trace: Trace) -> Iterator[None]:
        span = self._tracer.start_span(
            f"{SERVICE}/{rpc}",
            self._propagator.extract({"traceparent": trace.traceparent}),
            SpanKind.SERVER,
            {"cardtable.tenant": tenant, "cardtable.request_id": trace.request_id},
        )
        try:
            yield
        except Exception as error:
            # Only the reason is recorded: a refusal's sentence can name the caller's cards.
            reason = error.reason if isinstance(error, Refusal) else Reason.INTERNAL
            span.set_attribute("cardtable.reason", reason.name)
            if STATUSES[reason].http_status >= 500:
                span.set_status(StatusCode.ERROR)
            raise
        finally:
            span.end()

    def close(self) -> None:
        self._provider.shutdown()

"""What surrounds every call: admission, the log line, the metrics and the span."""

import logging
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from cardtable.errors import Refusal
from cardtable.runtime.access.limits import Admission
from cardtable.runtime.support import metrics
from cardtable.runtime.support.error_reporting import as_refusal
from cardtable.runtime.support.tracing import REQUEST_ID, Trace, Tracer
from cardtable.tables.callers import Caller
from cardtable.wire.encoding.descriptors import RPCS

log = logging.getLogger(__name__)

R = TypeVar("R")
T = TypeVar("T")

# Logging a move would cost a good part of making it, so the rest are logged only for debugging.
LOGGED_CALLS = frozenset(
    {"CreateTable", "CloseTable", "DeleteTable", "BanPlayer", "UnbanPlayer", "ErasePlayer"}
)
READING_CALLS = frozenset(rpc.name for rpc in RPCS if rpc.only_reads)
"""Any other, a new one too, is refused to read keys and spectator tokens."""


class Calls:
    def __init__(self, admission: Admission, tracer: Tracer | None) -> None:
        self._admission = admission
        self._tracer = tracer

    def admit(self, rpc: str, caller: Caller) -> None:
        """For a call that no adapter has admitted."""
        try:
            self._admission.admit(caller)
        except Refusal as refusal:
            metrics.count_call(rpc, refusal)
            raise

    async def run(
        self,
        rpc: str,
        caller: Caller,
        trace: Trace,
        work: Callable[[Caller, R], Awaitable[T]],
        request: R,
    ) -> T:
        """Raises nothing but a Refusal."""
        started = time.perf_counter()
        REQUEST_ID.set(trace.request_id)
        admission = self._admission
        try:
            if caller.read_only and rpc not in READING_CALLS:
                caller.require_writer("make this call")
            admission.begin_call()
            try:
                if self._tracer is None:
                    result = await work(caller, request)
                else:
                    with self._tracer.span(rpc, caller.tenant, trace):
                        result = await work(caller, request)
            finally:
                admission.end_call()
        except Exception as error:
            refusal = as_refusal(error)
            _record(rpc, caller, refusal, started)
            raise refusal from None
        _record(rpc, caller, None, started)
        return result


def _record(rpc: str, caller: Caller, refusal: Refusal | None, started: float) -> None:
    seconds = time.perf_counter() - started
    metrics.count_call(rpc, refusal)
    metrics.call_seconds(rpc).observe(seconds)
    level = logging.INFO if rpc in LOGGED_CALLS else logging.DEBUG
    if log.isEnabledFor(level):
        fields = {
            "rpc": rpc,
            "tenant": caller.tenant,
            "result": refusal.reason.name if refusal else "OK",
            "milliseconds": round(seconds * 1000, 1),
        }
        log.log(level, "Answered a call", extra={"fields": fields})

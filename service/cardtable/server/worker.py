"""The life of one serving process: start, serve, drain, stop."""

import asyncio
import contextlib
import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from typing import NamedTuple

import click

from cardtable.api.grpc.server import GrpcServer
from cardtable.api.http.page.routes import page_routes
from cardtable.api.http.server import HttpServer
from cardtable.runtime.service import Service
from cardtable.runtime.support.tracing import Tracer
from cardtable.server.logs import set_up_logs
from cardtable.server.settings.config import Config
from cardtable.server.wiring import wired

log = logging.getLogger(__name__)

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)
# Collecting young objects this seldom, in place of every 700, saves CPU on every move.
YOUNG_OBJECTS_BEFORE_COLLECTING = 20_000


class Ports(NamedTuple):
    http: int
    grpc: int


def run_worker(config: Config, on_ready: Callable[[Ports], None]) -> None:
    set_up_logs(config.log_level)
    _allow_many_connections()
    with contextlib.ExitStack() as stack:
        tracer = None
        if config.tracing:
            from cardtable.server.spans import OpenTelemetry

            tracer = stack.enter_context(contextlib.closing(OpenTelemetry()))
        with asyncio.Runner(loop_factory=_new_loop) as runner:
            runner.run(_live(config, tracer, on_ready))


async def _live(config: Config, tracer: Tracer | None, on_ready: Callable[[Ports], None]) -> None:
    stop = _when_told_to_stop()
    unfit: list[str] = []

    def refuse_store(reason: str) -> None:
        unfit.append(reason)
        stop.set()

    async with wired(config, tracer, refuse_store) as (service, start_jobs):
        page = page_routes(
            service,
            page=config.page,
            guest_tenant=config.guest_tenant,
            dev=config.dev,
            trusted_proxies=config.api.trusted_proxies,
        )
        http = HttpServer(service, config.api, page)
        grpc = GrpcServer(service, config.api)
        async with contextlib.AsyncExitStack() as on_failure:
            try:
                http_port = await http.start()
                on_failure.push_async_callback(http.stop, 0)
                ports = Ports(http_port, await grpc.start())
            except OSError as error:
                raise click.ClickException(error.strerror or str(error)) from None
            on_failure.push_async_callback(grpc.stop, 0)
            await service.ready()
            if unfit:
                raise click.ClickException(unfit[0])
            on_failure.pop_all()

        start_jobs()
        gc.freeze()
        gc.set_threshold(YOUNG_OBJECTS_BEFORE_COLLECTING)
        on_ready(ports)
        await stop.wait()
        await _drain(config, service, http, grpc)
    if unfit:
        raise click.ClickException(unfit[0])


async def _drain(config: Config, service: Service, http: HttpServer, grpc: GrpcServer) -> None:
    log.info("Stopping")
    grace = config.shutdown_grace
    # Whatever hangs, the process is gone in time. Nothing that it acknowledged is only in memory.
    last_resort = threading.Timer(grace * 0.95, os._exit, [0])
    last_resort.daemon = True
    last_resort.start()

    service.draining = True
    delay = min(config.shutdown_delay, grace / 2)
    await asyncio.sleep(delay)
    service.end_streams_and_holds()
    patience = (grace - delay) * 0.7
    await asyncio.gather(http.stop(patience), grpc.stop(patience))


def _when_told_to_stop() -> asyncio.Event:
    loop, stop = asyncio.get_running_loop(), asyncio.Event()

    def tell(*_: object) -> None:
        with contextlib.suppress(RuntimeError):  # The loop has closed, so it is stopping already.
            loop.call_soon_threadsafe(stop.set)

    for number in STOP_SIGNALS:
        signal.signal(number, tell)
    if parent := multiprocessing.parent_process():

        def stop_with_parent() -> None:
            parent.join()
            tell()

        threading.Thread(target=stop_with_parent, daemon=True).start()
    return stop


def _new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.new_event_loop()
    from cardtable.api.grpc.loop import GrpcLoop

    return GrpcLoop()


def _allow_many_connections() -> None:
    if sys.platform != "win32":
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))

"""A replica: one worker, or several on the same ports under a supervisor."""

import dataclasses
import logging
import multiprocessing
import os
import signal
import tempfile
import time
from collections.abc import Callable
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

import click
from prometheus_client import REGISTRY, CollectorRegistry, multiprocess, start_http_server

from cardtable.api.listening import bind
from cardtable.api.options import ApiOptions
from cardtable.cli.config import Config
from cardtable.cli.logs import set_up_logs
from cardtable.cli.worker import STOP_SIGNALS, Ports, run_worker

log = logging.getLogger(__name__)

WATCH_INTERVAL = 0.2


def run_replica(config: Config, on_ready: Callable[[Ports], None]) -> None:
    if config.workers == 1:
        _serve_metrics(config, REGISTRY)
        run_worker(config, on_ready)
        return
    set_up_logs(config.log_level)
    # The workers share their ports, so they would not notice another replica on them.
    api = config.api
    ports = Ports(_free_port("HTTP", api, api.http_port), _free_port("gRPC", api, api.grpc_port))
    api = dataclasses.replace(api, http_port=ports.http, grpc_port=ports.grpc)
    with tempfile.TemporaryDirectory(prefix="cardtable-metrics-") as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        registry = CollectorRegistry()
        multiprocess.MultiProcessCollector(registry, folder)  # type: ignore[no-untyped-call]
        _serve_metrics(config, registry)
        Supervisor(dataclasses.replace(config, api=api)).run(lambda: on_ready(ports))


class Supervisor:
    """Replaces a worker that dies. One that cannot start, or objects to Redis, ends the replica."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._context = multiprocessing.get_context("spawn")
        self._reports, self._report = self._context.Pipe(duplex=False)
        self._workers: list[BaseProcess] = []
        self._ready: set[int] = set()
        self._stopping = False

    def run(self, on_ready: Callable[[], None]) -> None:
        for number in STOP_SIGNALS:
            signal.signal(number, self._stop_soon)
        announced = False
        try:
            self._workers = [self._start() for _ in range(self._config.workers)]
            while not self._stopping:
                wait([self._reports, *(w.sentinel for w in self._workers)], WATCH_INTERVAL)
                dead = [worker for worker in self._workers if not worker.is_alive()]
                self._read_reports()
                for worker in dead:
                    self._replace(worker)
                if not announced and len(self._ready) == len(self._workers):
                    announced = True
                    on_ready()
        finally:
            self._stop_all()

    def _stop_soon(self, *_: object) -> None:
        self._stopping = True

    def _start(self) -> BaseProcess:
        worker = self._context.Process(target=_work, args=(self._config, self._report))
        worker.start()
        return worker

    def _read_reports(self) -> None:
        while self._reports.poll():
            report = self._reports.recv()
            if isinstance(report, str):
                raise click.ClickException(report)
            self._ready.add(report)

    def _replace(self, worker: BaseProcess) -> None:
        if self._stopping:
            return
        if worker.pid not in self._ready:
            raise click.ClickException(
                f"A worker ended with status {worker.exitcode} as it started"
            )
        log.error("A worker ended with status %s, and is being replaced", worker.exitcode)
        self._ready.remove(worker.pid)
        multiprocess.mark_process_dead(worker.pid)  # type: ignore[no-untyped-call]
        self._workers[self._workers.index(worker)] = self._start()

    def _stop_all(self) -> None:
        give_up = time.monotonic() + self._config.shutdown_grace * 0.97
        for worker in self._workers:
            worker.terminate()
        for worker in self._workers:
            worker.join(max(0, give_up - time.monotonic()))
            worker.kill()
            worker.join()


def _work(config: Config, report: "Connection[int | str, None]") -> None:
    try:
        run_worker(config, lambda _: report.send(os.getpid()))
    except click.ClickException as error:
        report.send(error.format_message())


def _serve_metrics(config: Config, registry: CollectorRegistry) -> None:
    if config.metrics_port is not None:
        port = _free_port("metrics", config.api, config.metrics_port)
        start_http_server(port, config.api.host, registry)


def _free_port(what: str, api: ApiOptions, port: int) -> int:
    try:
        probes = bind(what, dataclasses.replace(api, reuse_port=False), port)
    except OSError as error:
        raise click.ClickException(str(error)) from None
    found: int = probes[0].getsockname()[1]
    for probe in probes:
        probe.close()
    return found

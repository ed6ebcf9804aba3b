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
from prometheus_client import REGISTRY, CollectorRegistry, multiprocess

from cardtable.api.http.metrics_port import serve_metrics
from cardtable.api.listening import bind
from cardtable.api.options import ApiOptions
from cardtable.server.logs import set_up_logs
from cardtable.server.settings.config import Config
from cardtable.server.settings.options import misspelt_variables
from cardtable.server.worker import STOP_SIGNALS, Ports, run_worker

log = logging.getLogger(__name__)

WATCH_INTERVAL = 0.2
RETRY_PAUSE = 2.0


def run_replica(config: Config, on_ready: Callable[[Ports], None]) -> None:
    set_up_logs(config.log_level)
    for name, meant in misspelt_variables():
        log.warning("%s is not a setting, and is ignored: did you mean %s?", name, meant)
    if config.workers == 1:
        _serve_metrics(config, REGISTRY)
        run_worker(config, on_ready)
        return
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
    """Replaces a worker that dies. One that cannot start ends the replica, unless others serve."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._context = multiprocessing.get_context("spawn")
        self._reports, self._report = self._context.Pipe(duplex=False)
        self._workers: list[BaseProcess] = []
        self._ready: set[int] = set()
        self._objections: dict[int | None, str] = {}
        self._announced = False
        self._next_start = 0.0
        self._stopping = False

    def run(self, on_ready: Callable[[], None]) -> None:
        for number in STOP_SIGNALS:
            signal.signal(number, self._stop_soon)
        wanted = self._config.workers
        try:
            while not self._stopping:
                while len(self._workers) < wanted and time.monotonic() >= self._next_start:
                    self._workers.append(self._start())
                wait([self._reports, *(w.sentinel for w in self._workers)], WATCH_INTERVAL)
                dead = [worker for worker in self._workers if not worker.is_alive()]
                self._read_reports()
                for worker in dead:
                    self._bury(worker)
                if not self._announced and len(self._ready) == wanted:
                    self._announced = True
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
            pid, objection = self._reports.recv()
            if objection is None:
                self._ready.add(pid)
            else:
                self._objections[pid] = objection

    def _bury(self, worker: BaseProcess) -> None:
        if self._stopping:
            return
        self._workers.remove(worker)
        multiprocess.mark_process_dead(worker.pid)  # type: ignore[no-untyped-call]
        objection = self._objections.pop(worker.pid, None)
        why = objection or f"A worker ended with status {worker.exitcode}"
        if worker.pid in self._ready:
            self._ready.remove(worker.pid)
            if objection:  # To Redis, which was down when it started.
                raise click.ClickException(objection)
            log.error("%s, and is being replaced", why)
        elif self._announced and self._ready:
            log.error("A worker could not start, and will be tried again: %s", why)
            self._next_start = time.monotonic() + RETRY_PAUSE
        else:
            raise click.ClickException(objection or f"{why} as it started")

    def _stop_all(self) -> None:
        give_up = time.monotonic() + self._config.shutdown_grace * 0.97
        for worker in self._workers:
            worker.terminate()
        for worker in self._workers:
            worker.join(max(0, give_up - time.monotonic()))
            worker.kill()
            worker.join()


def _work(config: Config, report: "Connection[tuple[int, str | None], None]") -> None:
    try:
        run_worker(config, lambda _: report.send((os.getpid(), None)))
    except click.ClickException as error:
        report.send((os.getpid(), error.format_message()))


def _serve_metrics(config: Config, registry: CollectorRegistry) -> None:
    if config.metrics_port is not None:
        try:
            serve_metrics(config.api, config.metrics_port, registry)
        except OSError as error:
            raise click.ClickException(str(error)) from None


def _free_port(what: str, api: ApiOptions, port: int) -> int:
    try:
        probes = bind(what, dataclasses.replace(api, reuse_port=False), port)
    except OSError as error:
        raise click.ClickException(str(error)) from None
    found: int = probes[0].getsockname()[1]
    for probe in probes:
        probe.close()
    return found

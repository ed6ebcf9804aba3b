"""As compose.yaml, without Docker: HAProxy, three replicas, Redis and a SQLite archive."""

import contextlib
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import click
import httpx

from cardtable.cli.data_dir import DEFAULT_DATA_DIR, DEV_TENANT, archive_url, lasting_credentials
from cardtable.cli.dev import FIRST_TABLE
from cardtable.cli.dev_redis import child_guard
from cardtable.cli.dev_redis.local_redis import local_redis

REPLICAS = (1, 2, 3)
START_LIMIT = 90


@click.command(help=__doc__)
@click.option("--port", type=click.IntRange(0, 65535), default=8080, show_default=True)
@click.option(
    "--data-dir", type=click.Path(path_type=Path), default=DEFAULT_DATA_DIR, show_default=True
)
def cluster(port: int, data_dir: Path) -> None:
    haproxy = shutil.which("haproxy") or shutil.which("haproxy", path="/usr/sbin:/usr/local/sbin")
    if haproxy is None:
        raise click.ClickException("Install HAProxy 2.6 or later: apt or brew install haproxy")
    # After a KeyboardInterrupt, Popen would not wait for the replicas to drain.
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda *_: sys.exit(0))
    port, *ports = _free_ports([port, *[0] * 3 * len(REPLICAS)])
    try:
        key, token_secret = lasting_credentials(data_dir)
    except OSError as error:
        raise click.ClickException(f"Cannot write to {data_dir}: {error.strerror}") from None
    balancer = {"LISTEN": f"127.0.0.1:{port}"}
    lines = []
    with contextlib.ExitStack() as stack:
        shared = {
            "CARDTABLE_REDIS_URL": stack.enter_context(local_redis(data_dir, fsync="always")),
            "CARDTABLE_API_KEYS": f"{DEV_TENANT}:{key}",
            "CARDTABLE_TOKEN_SECRET": token_secret,
            "CARDTABLE_HOST": "127.0.0.1",
            "CARDTABLE_TRUSTED_PROXIES": "127.0.0.1",
        }
        if not (os.getenv("CARDTABLE_ARCHIVE_URL") or os.getenv("CARDTABLE_ARCHIVE_URL_FILE")):
            shared["CARDTABLE_ARCHIVE_URL"] = archive_url(data_dir)
        started = {}
        for number in REPLICAS:
            http, grpc, metrics = (ports.pop() for _ in range(3))
            command = [sys.executable, "-m", "cardtable", "serve", f"--http-port={http}"]
            command += [f"--grpc-port={grpc}", f"--metrics-port={metrics}"]
            log = data_dir / f"replica{number}.log"
            started[http] = stack.enter_context(_running(command, shared, log)), log
            balancer[f"REPLICA_{number}_HTTP"] = f"127.0.0.1:{http}"
            balancer[f"REPLICA_{number}_GRPC"] = f"127.0.0.1:{grpc}"
            lines.append(f"  Replica {number}  http://127.0.0.1:{http}  metrics on port {metrics}")
        stack.callback(_tell_all_to_stop, [process for process, _ in started.values()])
        for http, (process, log) in started.items():
            _wait_until_ready(http, process, log)
        command = [haproxy, "-db", "-f", str(Path(__file__).with_name("haproxy.cfg"))]
        log = data_dir / "haproxy.log"
        process = stack.enter_context(_running(command, balancer, log))
        _wait_until_ready(port, process, log)
        click.echo(_welcome(port, key, lines, data_dir))
        process.wait()
        raise click.ClickException(f"HAProxy ended: {log} says why")


def _free_ports(wanted: list[int]) -> list[int]:
    try:
        with contextlib.ExitStack() as stack:
            probes = [stack.enter_context(socket.create_server(("127.0.0.1", p))) for p in wanted]
            return [probe.getsockname()[1] for probe in probes]
    except OSError as error:
        why = os.strerror(error.errno or 0)
        raise click.ClickException(f"Cannot use port {wanted[0]}: {why}") from None


@contextlib.contextmanager
def _running(
    command: list[str], variables: dict[str, str], log: Path
) -> Iterator[subprocess.Popen[bytes]]:
    """The child guard ends it when this process ends, however that happens."""
    with (
        log.open("wb") as output,
        subprocess.Popen(
            child_guard.guarding(command, pid=log.with_suffix(".pid")),
            env=os.environ | variables,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,
        ) as process,
    ):
        yield process


def _tell_all_to_stop(processes: list[subprocess.Popen[bytes]]) -> None:
    for process in processes:
        process.terminate()


def _wait_until_ready(port: int, process: subprocess.Popen[bytes], log: Path) -> None:
    give_up = time.monotonic() + START_LIMIT
    with httpx.Client(trust_env=False) as client:
        while process.poll() is None and time.monotonic() < give_up:
            with contextlib.suppress(httpx.HTTPError):
                client.get(f"http://127.0.0.1:{port}/readyz").raise_for_status()
                return
            time.sleep(0.1)
    last_words = log.read_text(errors="replace").strip().rpartition("\n")[2]
    raise click.ClickException(f"{log.stem} did not start: {last_words}")


def _welcome(port: int, key: str, replicas: list[str], data_dir: Path) -> str:
    url = f"http://127.0.0.1:{port}"
    curl = ["curl", f"{url}/v1/tables", "-H", f"authorization: Bearer {key}", "-d", FIRST_TABLE]
    pid_file = data_dir.resolve() / "replica1.pid"
    lines = [
        "The cluster is running. Ctrl-C stops it, and its tables are kept.\n",
        f"  HAProxy    {url}  gRPC, REST, SSE and WebSocket",
        *replicas,
        f"  API key    {key} (tenant {DEV_TENANT})",
        f"  Logs       {data_dir}\n",
        f"Create a table:\n\n  {shlex.join(curl)}\n",
        f'Kill a replica:\n\n  kill -9 "$(cat {shlex.quote(str(pid_file))})"\n',
    ]
    return "\n".join(lines)


if __name__ == "__main__":
    cluster()

"""`cardtable dev`."""

import contextlib
import shlex
import signal
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from cardtable.api.listening import address, is_loopback
from cardtable.cli.data_dir import DEFAULT_DATA_DIR, DEV_TENANT, archive_url, lasting_credentials
from cardtable.cli.dev_redis.local_redis import local_redis
from cardtable.cli.migrate import migrate_if_behind
from cardtable.server.replica import run_replica
from cardtable.server.settings.config import Config, read_config, source
from cardtable.server.settings.options import FILE, server_settings, setting
from cardtable.server.settings.secret_sources import spelt
from cardtable.server.worker import Ports

FIRST_TABLE = (
    '{"game":"king","seats":[{"playerId":"me"},{"bot":"steady"},{"bot":"steady"},{"bot":"steady"}]}'
)


@click.command()
@setting("data-dir", "Where tables and the API key are kept.", FILE, DEFAULT_DATA_DIR)
@server_settings(dev=True)
def dev(data_dir: Path, **options: Any) -> None:
    """Run everything on this machine, with its own Redis and API key."""
    if not is_loopback(options["host"]):
        raise click.UsageError(
            f"{spelt('host')} must be a loopback address here: `cardtable serve` takes any"
        )
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    _fill_in_secrets(data_dir, options)
    with contextlib.ExitStack() as stack:
        if not source(options, "redis_url").is_given:
            # Only for its own Redis: another's tables must not move into this folder.
            if not source(options, "archive_url").is_given:
                options["archive_url"] = archive_url(data_dir)
            read_config(options | {"redis_url": "redis://unused"})  # Fail before starting Redis.
            options["redis_url"] = stack.enter_context(local_redis(data_dir))
        config = read_config(options)
        first_tenant, _ = config.secrets.read().api_keys[0]
        config = replace(config, dev=True, guest_tenant=config.guest_tenant or first_tenant)
        migrate_if_behind(config)
        run_replica(config, lambda ports: click.echo(_welcome(config, ports)))


def _fill_in_secrets(data_dir: Path, options: dict[str, Any]) -> None:
    try:
        api_key, token_secret = lasting_credentials(data_dir)
    except OSError as error:
        raise click.UsageError(
            f"{spelt('data-dir')}: cannot write to {data_dir}: {error.strerror}"
        ) from None
    if not source(options, "api_keys").is_given:
        options["api_keys"] = f"{DEV_TENANT}:{api_key}"
    if not source(options, "token_secret").is_given:
        options["token_secret"] = token_secret


def _welcome(config: Config, ports: Ports) -> str:
    api = config.api
    url = f"{'https' if api.tls_cert else 'http'}://{address(api.host, ports.http)}"
    tenant, key = config.secrets.read().api_keys[0]
    curl = ["curl", f"{url}/v1/tables", "-H", f"authorization: Bearer {key}", "-d", FIRST_TABLE]
    return (
        "cardtable is running. Ctrl-C stops it, and its tables are kept.\n\n"
        + (f"  Play      {url}/\n" if config.page else "")
        + f"  REST      {url}/v1\n"
        f"  API docs  {url}/docs\n"
        f"  gRPC      {address(api.host, ports.grpc)}\n"
        f"  API key   {key} (tenant {tenant})\n\n"
        f"Create a table:\n\n  {shlex.join(curl)}\n"
    )

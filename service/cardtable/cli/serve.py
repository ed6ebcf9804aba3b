"""`cardtable serve`."""

import logging
from typing import Any

import click

from cardtable.server.replica import run_replica
from cardtable.server.settings.config import read_config
from cardtable.server.settings.options import server_settings
from cardtable.server.worker import Ports

log = logging.getLogger(__name__)


@click.command()
@server_settings(dev=False)
def serve(**options: Any) -> None:
    """Run one stateless replica.

    It needs a Redis URL, an API key and a token secret.
    """
    config = read_config(options)

    def announce(ports: Ports) -> None:
        fields = {"host": config.api.host, "httpPort": ports.http, "grpcPort": ports.grpc}
        log.info("Serving", extra={"fields": fields | {"workers": config.workers}})

    run_replica(config, announce)

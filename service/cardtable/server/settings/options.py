"""The settings of `serve` and `dev`. Each is a flag and an environment variable."""

import os
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

import click

from cardtable.bots.levels import Bot
from cardtable.runtime.access.limits import Limits
from cardtable.server.settings import values
from cardtable.server.settings.secret_sources import spelt
from cardtable.store.connection.pipeline import CommitWait

F = TypeVar("F", bound=Callable[..., Any])

OTHER_COMMANDS_VARIABLES = ("CARDTABLE_API_KEY", "CARDTABLE_DATA_DIR", "CARDTABLE_SERVER")


class Setting(click.Option):
    def get_error_hint(self, ctx: click.Context | None) -> str:
        return spelt(self.opts[0].removeprefix("--"))


class ReadBy(click.ParamType[Any]):
    def __init__(self, name: str, reader: Callable[[str], Any]) -> None:
        self.name = name
        self._reader = reader

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._reader(value) if isinstance(value, str) else value
        except ValueError as error:
            self.fail(str(error), param, ctx)


def setting(name: str, summary: str, kind: Any = str, default: Any = None) -> Callable[[F], F]:
    return click.option(
        f"--{name}/--no-{name}" if kind is bool else f"--{name}",
        cls=Setting,
        envvar=f"CARDTABLE_{name.upper().replace('-', '_')}",
        show_envvar=True,
        type=kind,
        default=default,
        show_default=default is not None,
        help=summary,
    )


def misspelt_variables() -> Iterator[tuple[str, str]]:
    """Each variable that is nearly a setting of the running command, with that setting."""
    prefix = "CARDTABLE_"
    params = click.get_current_context().command.params
    known = [str(param.envvar).removeprefix(prefix) for param in params]
    for name in sorted(os.environ.keys() - OTHER_COMMANDS_VARIABLES):
        short = name.removeprefix(prefix)
        if short != name and short not in known:
            for meant in get_close_matches(short, known, 1, 0.8):
                yield name, prefix + meant


PORT = click.IntRange(0, 65535)
COUNT = click.IntRange(min=0)
FILE = click.Path(path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
DURATION = ReadBy("duration", values.duration)
LIFETIME = ReadBy("duration", values.positive_duration)
LIMITS = Limits()


def server_settings(*, dev: bool) -> Callable[[F], F]:
    settings: list[Callable[[F], F]] = [
        setting("redis-url", "A single Redis, Sentinel or Cluster."),
        setting("redis-url-file", "A file that holds the URL.", FILE),
        setting("api-keys", "tenant:key,tenant:key, with keys of 32 characters or more."),
        setting("api-keys-file", "A file of API keys, read again when it changes.", FILE),
        setting("read-keys", "As the API keys, but they only read, and see no hand in play."),
        setting("read-keys-file", "A file of read keys, read again when it changes.", FILE),
        setting("token-secret", "Signs player tokens. Further ones, after commas, only verify."),
        setting("token-secret-file", "A file of token secrets, read again when it changes.", FILE),
        setting("host", "The address to listen on; :: is every one.", default="127.0.0.1"),
        setting("http-port", "The port for REST, SSE and WebSocket.", PORT, 8080),
        setting("grpc-port", "The port for gRPC.", PORT, 50051),
        setting("metrics-port", "The port for Prometheus metrics, if any.", PORT),
        setting("tls-cert", "A PEM certificate chain, for TLS on HTTP and gRPC.", EXISTING_FILE),
        setting("tls-key", "The certificate's private key.", EXISTING_FILE),
        setting(
            "keep-alive-timeout",
            "Close a connection that has had no request this long.",
            LIFETIME,
            "75s",
        ),
        setting(
            "grpc-connection-age",
            "Have gRPC clients connect afresh this often; 0s: never.",
            DURATION,
            "10m",
        ),
        setting(
            "trusted-proxies",
            "Addresses or networks whose X-Forwarded-For is believed.",
            ReadBy("networks", values.networks),
        ),
        setting(
            "allowed-origins",
            "Websites that may call from a browser, or *.",
            ReadBy("origins", values.origins),
        ),
        setting("webhooks", "tenant=url,tenant=url", ReadBy("text", values.webhooks)),
        setting(
            "webhook-backlog",
            "How many of a tenant's webhookEvents may wait. Beyond it, the oldest are dropped.",
            click.IntRange(64, 10_000_000),
            32_000,
        ),
        setting("webhook-secrets", "tenant:whsec_…,tenant:whsec_…"),
        setting("webhook-secrets-file", "A file of them, read again when it changes.", FILE),
        setting(
            "identity-providers",
            "A JSON list of {tenant, issuer, audience, jwksUrl}.",
            ReadBy("json", values.identity_providers),
        ),
        setting("page", "Serve the browser table at /.", bool, dev),
        setting(
            "guest-tenant",
            "Let anyone sign in as a guest of this tenant.",
            ReadBy("tenant", values.tenant),
        ),
        setting("idle-limit", "Abandon a table when nothing happens this long.", LIFETIME, "24h"),
        setting(
            "player-pause-limit", "The same, while its one player has it paused.", LIFETIME, "30d"
        ),
        setting(
            "retention",
            "Keep an ended table this long, or forever.",
            ReadBy("duration", values.retention),
            "7d",
        ),
        setting("archive-after", "Pack a table this long after its end.", DURATION, "10m"),
        setting("archive-url", "The PostgreSQL or SQLite database that packed tables move to."),
        setting("archive-url-file", "A file that holds the URL.", FILE),
        setting("player-rate", "Calls a second for a player; 0: any.", COUNT, LIMITS.player_rate),
        setting("player-streams", "Streams for a player; 0: any.", COUNT, LIMITS.player_streams),
        setting("player-tables", "Unfinished tables for one; 0: any.", COUNT, LIMITS.player_tables),
        setting(
            "player-daily-tables",
            "Tables that one may open or join in a day; 0: any.",
            COUNT,
            LIMITS.player_daily_tables,
        ),
        setting(
            "player-code-guesses",
            "Wrong join codes a minute for one; 0: any.",
            COUNT,
            LIMITS.player_code_guesses,
        ),
        setting(
            "portal-only-tenants",
            "Tenants whose tokens may neither open tables nor quick-join.",
            ReadBy("tenants", values.tenants),
        ),
        setting("max-calls", "Calls under way in a worker; 0: any.", COUNT, LIMITS.max_calls),
        setting("stranger-memory", "MiB for callers with no credential yet; 0: any.", COUNT, 80),
        setting("max-streams", "Streams open in a worker; 0: any.", COUNT, LIMITS.max_streams),
        setting(
            "commit-wait",
            "What must have a commit before it is acknowledged or shown.",
            click.Choice(CommitWait, case_sensitive=False),
            "none",
        ),
        setting("workers", "Processes that serve calls.", click.IntRange(1, 256), 1),
        setting(
            "search-workers",
            "Processes for expert bots, in each worker; 0: experts play as strong.",
            click.IntRange(0, 256),
            1,
        ),
        setting(
            "stand-in-bot",
            "The bot that fills seats, moves for people who are away, and gives hints.",
            click.Choice([Bot.STEADY, Bot.STRONG], case_sensitive=False),
            "steady",
        ),
        setting(
            "shutdown-delay",
            "On SIGTERM, go on serving this long while unready.",
            DURATION,
            "0s" if dev else "1s",
        ),
        setting("shutdown-grace", "On SIGTERM, exit within this long.", LIFETIME, "10s"),
        setting(
            "log-level",
            "debug logs every call.",
            click.Choice(["debug", "info", "warning", "error"], case_sensitive=False),
            "warning" if dev else "info",
        ),
        setting("tracing", "Export OpenTelemetry traces, as OTEL_* variables say.", bool, False),
    ]

    def decorate(command: F) -> F:
        for option in reversed(settings):
            command = option(command)
        return command

    return decorate

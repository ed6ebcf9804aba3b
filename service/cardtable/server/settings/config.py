"""A replica's settings, checked against each other."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import TYPE_CHECKING, Any

import click
import httpx

from cardtable.api.options import ApiOptions
from cardtable.bots.levels import Bot
from cardtable.runtime.access.identity_providers import IdentityProvider
from cardtable.runtime.access.limits import Limits
from cardtable.runtime.support.http_clients import HttpClients, WrongVariable
from cardtable.server.settings import values
from cardtable.server.settings.secret_sources import KeyringSources, Source, spelt
from cardtable.store.connection.pipeline import CommitWait
from cardtable.store.connection.urls import RedisUrl
from cardtable.tables.settings import Lifetimes

if TYPE_CHECKING:
    from cardtable.archive.urls import ArchiveUrl


@dataclass(frozen=True)
class Config:
    redis: RedisUrl
    commit_wait: CommitWait
    secrets: KeyringSources
    webhooks: Mapping[str, str] = field(repr=False)
    webhook_backlog: int
    identity_providers: tuple[IdentityProvider, ...]
    api: ApiOptions
    page: bool
    guest_tenant: str | None
    metrics_port: int | None
    lifetimes: Lifetimes
    archive: "ArchiveUrl | None"
    archive_after: int
    limits: Limits
    portal_only_tenants: frozenset[str]
    workers: int
    search_workers: int
    stand_in_bot: Bot
    shutdown_delay: float
    shutdown_grace: float
    log_level: str
    tracing: bool
    dev: bool = False


def source(options: Mapping[str, Any], name: str) -> Source:
    return Source(name.replace("_", "-"), options[name], options[f"{name}_file"])


def read_config(options: Mapping[str, Any]) -> Config:
    """`options` are those of `server_settings`."""
    needed = [source(options, name) for name in ("redis_url", "api_keys", "token_secret")]
    if missing := [spelt(secret.setting) for secret in needed if not secret.is_given]:
        raise click.UsageError(f"Set {' and '.join(missing)}, or try `cardtable dev`")
    redis_url, api_keys, token_secret = needed
    webhooks = options["webhooks"] or {}
    config = Config(
        redis=redis_url.read(values.redis_url),
        commit_wait=options["commit_wait"],
        secrets=KeyringSources(
            api_keys,
            token_secret,
            source(options, "webhook_secrets"),
            tuple(webhooks),
            source(options, "read_keys"),
        ),
        webhooks=webhooks,
        webhook_backlog=options["webhook_backlog"],
        identity_providers=options["identity_providers"] or (),
        api=ApiOptions(
            host=options["host"],
            http_port=options["http_port"],
            grpc_port=options["grpc_port"],
            allowed_origins=options["allowed_origins"] or (),
            tls_cert=options["tls_cert"],
            tls_key=options["tls_key"],
            reuse_port=options["workers"] > 1,
            timeouts=replace(ApiOptions.timeouts, idle=options["keep_alive_timeout"] / 1000),
            grpc_connection_age=options["grpc_connection_age"] / 1000,
            stranger_bytes=options["stranger_memory"] * 1024 * 1024,
            trusted_proxies=options["trusted_proxies"] or (),
        ),
        page=options["page"],
        guest_tenant=options["guest_tenant"],
        metrics_port=options["metrics_port"],
        lifetimes=Lifetimes(
            options["idle_limit"], options["retention"], options["player_pause_limit"]
        ),
        archive=_archive(source(options, "archive_url")),
        archive_after=options["archive_after"],
        limits=Limits(*(options[name] for name in Limits._fields)),
        portal_only_tenants=frozenset(options["portal_only_tenants"] or ()),
        workers=options["workers"],
        search_workers=options["search_workers"],
        stand_in_bot=options["stand_in_bot"],
        shutdown_delay=options["shutdown_delay"] / 1000,
        shutdown_grace=options["shutdown_grace"] / 1000,
        log_level=options["log_level"],
        tracing=options["tracing"],
    )
    _check_tenants(config)
    _check_outgoing(config)
    _check_the_rest(config)
    return config


def _archive(url: Source) -> "ArchiveUrl | None":
    if not url.is_given:
        return None
    from cardtable.archive.urls import read_archive_url

    return url.read(read_archive_url)


def _check_tenants(config: Config) -> None:
    keyring = config.secrets.read()
    tenants = dict(keyring.api_keys).keys()
    named = {
        "read-keys": set(dict(keyring.read_keys)),
        "webhooks": set(config.webhooks),
        "portal-only-tenants": set(config.portal_only_tenants),
        "identity-providers": {provider.tenant for provider in config.identity_providers},
        "guest-tenant": {config.guest_tenant} if config.guest_tenant else set(),
    }
    for name, wanted in named.items():
        if unknown := wanted - tenants:
            raise click.UsageError(f"{spelt(name)} names {min(unknown)}, which has no API key")


def _check_outgoing(config: Config) -> None:
    http = HttpClients()
    try:
        for url in (*config.webhooks.values(), *(p.jwks_url for p in config.identity_providers)):
            http.client_for(url)
    except WrongVariable as error:
        raise click.UsageError(str(error)) from None
    except (httpx.InvalidURL, UnicodeError):
        names = f"{spelt('webhooks')} or {spelt('identity-providers')}"
        raise click.UsageError(f"An address in {names} has a host that cannot exist") from None


def _check_the_rest(config: Config) -> None:
    api = config.api
    if bool(api.tls_cert) != bool(api.tls_key):
        raise click.UsageError(f"{spelt('tls-cert')} and {spelt('tls-key')} go together")
    if config.guest_tenant and not config.page:
        raise click.UsageError(f"{spelt('guest-tenant')} needs {spelt('page')}")
    ports = [port for port in (api.http_port, api.grpc_port, config.metrics_port) if port]
    if len(set(ports)) < len(ports):
        raise click.UsageError("--http-port, --grpc-port and --metrics-port must all differ")
    if config.tracing:
        try:
            import_module("cardtable.server.spans")
        except ImportError:
            raise click.UsageError(
                f"{spelt('tracing')} needs cardtable installed with [tracing]"
            ) from None

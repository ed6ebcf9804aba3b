"""Secrets, given directly or in files. The files are read again while the service runs."""

import logging
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import click

from cardtable.runtime.access.keyring import Keyring
from cardtable.server.settings import values
from cardtable.text_files import CERTAIN, decoded

log = logging.getLogger(__name__)

T = TypeVar("T")

RELOAD_INTERVAL = 2.0


def spelt(setting: str) -> str:
    """A setting by both of its names."""
    return f"--{setting} (CARDTABLE_{setting.upper().replace('-', '_')})"


@dataclass(frozen=True)
class Source:
    setting: str
    text: str | None = field(repr=False)
    path: Path | None

    @property
    def is_given(self) -> bool:
        return bool(self.text or self.path)

    def read(self, reader: Callable[[str], T], *, required: bool = True) -> T:
        if self.text and self.path:
            raise click.UsageError(f"Give {spelt(self.setting)} or its file, not both")
        name = spelt(f"{self.setting}-file" if self.path else self.setting)
        try:
            text = decoded(self.path.read_bytes(), CERTAIN) if self.path else self.text or ""
            if required and not values.items(text):
                raise click.UsageError(f"{name} is {'empty' if self.path else 'required'}")
            return reader(text)
        except OSError as error:
            raise click.UsageError(f"{name}: cannot read {self.path}: {error.strerror}") from None
        except UnicodeError:
            raise click.UsageError(f"{name}: {self.path} is not UTF-8 text") from None
        except ValueError as error:
            raise click.UsageError(f"{name}: {error}") from None


@dataclass(frozen=True)
class KeyringSources:
    api_keys: Source
    token_secret: Source
    webhook_secrets: Source
    webhook_tenants: Collection[str]
    read_keys: Source

    def read(self) -> Keyring:
        keyring = Keyring(
            self.api_keys.read(values.api_keys),
            self.token_secret.read(values.token_secrets),
            self.webhook_secrets.read(values.webhook_secrets, required=False),
            self.read_keys.read(values.api_keys, required=False),
        )
        api_keys = {key for _, key in keyring.api_keys}
        if doubled := [tenant for tenant, key in keyring.read_keys if key in api_keys]:
            raise click.UsageError(
                f"{spelt('read-keys')}: a key of {doubled[0]} is also an API key"
            )
        if unsigned := set(self.webhook_tenants) - dict(keyring.webhook_secrets).keys():
            raise click.UsageError(
                f"{spelt('webhook-secrets')} has no secret for {min(unsigned)}, which has a webhook"
            )
        return keyring


class Reloader:
    """Takes up changed files. A file with a mistake changes nothing, and is reported once."""

    def __init__(
        self, sources: KeyringSources, in_use: Keyring, use: Callable[[Keyring], None]
    ) -> None:
        self._sources = sources
        self._in_use = in_use
        self._use = use
        self._complaint = ""

    def reload(self) -> None:
        sources = self._sources
        each = (sources.api_keys, sources.read_keys, sources.token_secret, sources.webhook_secrets)
        if not any(source.path for source in each):
            return
        try:
            keyring = sources.read()
        except click.UsageError as error:
            if error.message != self._complaint:
                log.error("The secrets in use are kept: %s", error.message)
            self._complaint = error.message
            return
        self._complaint = ""
        if keyring != self._in_use:
            self._in_use = keyring
            self._use(keyring)
            log.info("Took up changed secrets")

"""What the commands that work on Redis itself, with a replica's settings, have in common."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

import click

from cardtable.errors import Refusal
from cardtable.server.settings.config import Config
from cardtable.server.wiring import StoreParts, opened_store
from cardtable.store.connection.client import StoreUnavailable

T = TypeVar("T")


def run_on_store(config: Config, work: Callable[[StoreParts], Awaitable[T]]) -> T:
    """`work` must be safe to run again, since that is the advice after any failure."""

    async def run() -> T:
        async with opened_store(config) as store:
            errors, _ = await store.client.examine()
            if errors:
                raise click.ClickException(errors[0])
            return await work(store)

    try:
        return asyncio.run(run())
    except StoreUnavailable as error:
        problem = f"Redis failed ({error.cause}). Run this again when it is back"
        raise click.ClickException(problem) from None
    except Refusal as refusal:
        raise click.ClickException(refusal.detail) from None

"""A running server, for the commands that call one over REST."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar
from urllib.parse import quote

import click
import httpx
from google.protobuf.json_format import MessageToDict, ParseDict
from google.protobuf.message import Message

from cardtable.api.listening import is_loopback
from cardtable.cli.data_dir import DEFAULT_DATA_DIR, saved_api_key
from cardtable.errors import Reason, Refusal, quoted
from cardtable.runtime.support.http_clients import HttpClients, WrongVariable
from cardtable.wire.encoding.descriptors import RPCS

T = TypeVar("T")
Command = TypeVar("Command", bound=Callable[..., None])

_RPCS = {rpc.name: rpc for rpc in RPCS}
# Well over the longest window, for which a move may be held.
TIMEOUT = httpx.Timeout(30, connect=5)


def server_options(command: Command) -> Command:
    """Adds the `server` and `api_key` parameters."""
    command = click.option(
        "--api-key",
        envvar="CARDTABLE_API_KEY",
        show_envvar=True,
        metavar="KEY",
        help="The API key. For a server on this machine, the default is the key that "
        "`cardtable dev` saved when run from this directory.",
    )(command)
    return click.option(
        "--server",
        envvar="CARDTABLE_SERVER",
        show_envvar=True,
        default="http://127.0.0.1:8080",
        show_default=True,
        metavar="URL",
        help="The server's HTTP address.",
    )(command)


class Remote:
    def __init__(self, http: httpx.AsyncClient) -> None:
        self._http = http
        self.url = str(http.base_url.copy_with(userinfo=b"")).rstrip("/")

    async def call(self, rpc: str, request: Message, player_id: str | None = None) -> Message:
        reply = await self.call_for_json(rpc, request, player_id)
        return ParseDict(reply, _RPCS[rpc].response(), ignore_unknown_fields=True)

    async def call_for_json(
        self, rpc: str, request: Message, player_id: str | None = None
    ) -> dict[str, Any]:
        """The reply as it was sent, with any fields that this version does not know."""
        route = _RPCS[rpc].http
        assert route is not None
        fields = MessageToDict(request)
        table_id = fields.pop("tableId", "") if "{table_id}" in route.path else ""
        try:
            reply = await self._http.request(
                route.method,
                route.path.format(table_id=quote(table_id, safe="")),
                headers={"cardtable-player": player_id} if player_id else None,
                json=fields if route.has_body else None,
                params=None if route.has_body else fields,
            )
        except Exception as error:  # httpx lets through those of ssl and socksio.
            raise click.ClickException(
                f"No answer from {self.url} ({str(error) or type(error).__name__}). "
                "Start a server with `cardtable dev`, or name another with --server."
            ) from None
        return self._read(reply)

    def _read(self, reply: httpx.Response) -> dict[str, Any]:
        try:
            body = reply.json()
        except ValueError:
            body = None
        if isinstance(body, dict) and reply.is_success:
            return body
        if isinstance(body, dict) and str(body.get("reason")) in Reason.__members__:
            raise Refusal(Reason[body["reason"]], body.get("detail", ""))
        raise click.ClickException(
            f"{self.url} answered with HTTP {reply.status_code}, and not as cardtable does. "
            "Check that --server is its HTTP address."
        )


def with_server(server: str, api_key: str | None, work: Callable[[Remote], Awaitable[T]]) -> T:
    """Do the work, and turn a refusal into the command's error."""
    url = _address(server)
    local = is_loopback(url.host)
    key = (api_key or "").strip() or (saved_api_key(DEFAULT_DATA_DIR) if local else None)
    if not key:
        raise click.UsageError(
            "Give an API key with --api-key or CARDTABLE_API_KEY. `cardtable dev` prints one."
        )
    if not (key.isascii() and key.isprintable()):
        raise click.BadParameter("a key has only printable ASCII", param_hint="--api-key")

    async def run() -> T:
        async with HttpClients().client_for(
            str(url),
            direct=local,  # A proxy cannot reach this machine's loopback.
            base_url=url,
            headers={"authorization": f"Bearer {key}"},
            timeout=TIMEOUT,
        ) as http:
            return await work(Remote(http))

    try:
        return asyncio.run(run())
    except WrongVariable as error:
        raise click.UsageError(str(error)) from None
    except Refusal as refusal:
        raise click.ClickException(f"{refusal.detail} ({refusal.reason.name})") from None


def _address(server: str) -> httpx.URL:
    server = server.strip()
    try:
        url = httpx.URL(server if "://" in server else f"http://{server}")
        if url.scheme in ("http", "https") and url.host and 0 < (url.port or 80) < 65536:
            return url
    except httpx.InvalidURL:
        pass
    raise click.BadParameter(
        f"{quoted(server)} is not an address such as http://127.0.0.1:8080", param_hint="--server"
    )

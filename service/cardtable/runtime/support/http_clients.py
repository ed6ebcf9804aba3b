"""HTTP clients that go through the environment's proxy, and trust its certificates.

httpx can read the proxy variables itself, but it raises on usual values such as NO_PROXY=[::1],
even where they have no bearing on the address, and without saying which variable is meant.
"""

import ssl
import urllib.request
from functools import cached_property
from typing import Any

import httpx


class WrongVariable(Exception):
    """Its message names the variable, and never a proxy's address, which may hold a password."""


class HttpClients:
    def client_for(self, url: str, *, direct: bool = False, **options: Any) -> httpx.AsyncClient:
        """A client for that one address. `options` are httpx's."""
        address = httpx.URL(url)
        return httpx.AsyncClient(
            proxy=None if direct else _proxy_for(address),
            verify=self._trust if address.scheme == "https" else _TRUSTS_NOBODY,
            trust_env=False,
            **options,
        )

    @cached_property
    def _trust(self) -> ssl.SSLContext:
        """Shared, since loading the trusted certificates is slow."""
        try:
            return httpx.create_ssl_context()
        except OSError as error:
            why = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error
            raise WrongVariable(f"The file in SSL_CERT_FILE cannot be used: {why}") from None


_TRUSTS_NOBODY = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _proxy_for(address: httpx.URL) -> httpx.Proxy | None:
    proxies = urllib.request.getproxies()
    kind = address.scheme if address.scheme in proxies else "all"
    if kind not in proxies or _is_exempt(address, proxies.get("no", "")):
        return None
    text = proxies[kind].strip()
    try:
        proxy = httpx.Proxy(text if "://" in text else f"http://{text}")
        if proxy.url.host and 0 < (proxy.url.port or 80) < 65536:
            return proxy
    except (ValueError, httpx.InvalidURL):
        pass
    raise WrongVariable(
        f"{kind.upper()}_PROXY (or {kind}_proxy) is not an http://, https:// or socks5:// address"
    )


def _is_exempt(address: httpx.URL, no_proxy: str) -> bool:
    """Whether an entry of NO_PROXY is the host, with or without its port, or a domain above it."""
    host = f"[{address.host}]" if ":" in address.host else address.raw_host.decode()
    port = address.port or (443 if address.scheme == "https" else 80)
    for entry in no_proxy.lower().replace(",", " ").split():
        name = entry.removeprefix(f"{address.scheme}://").removesuffix(f":{port}").lstrip("*.")
        if entry == "*" or name == address.host or f".{host}".endswith(f".{name}"):
            return True
    return False

"""The page and the scripts that `npm run build` makes from clients/web."""

import gzip
import hashlib
from collections.abc import Callable, Sequence
from functools import cache
from importlib import resources

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types lit-html"
)
_SCRIPT = "text/javascript"
_PAGE_FILES = {"page.js": _SCRIPT, "page.css": "text/css", "icon.svg": "image/svg+xml"}


def component_route() -> Route:
    # A module from another origin loads only with CORS, and this one is no secret.
    anywhere = {"access-control-allow-origin": "*", "cross-origin-resource-policy": "cross-origin"}
    return _fixed("/cardtable-table.js", _SCRIPT, _built("cardtable-table.js"), anywhere)


def page_routes(features: Sequence[str]) -> list[Route]:
    """`features` become attributes of the page's element."""

    def index() -> bytes:
        tag = " ".join(["<cardtable-page", *features])
        return _built("index.html")().replace(b"<cardtable-page", tag.encode())

    guarded = {"content-security-policy": POLICY, "referrer-policy": "same-origin"}
    return [
        _fixed("/", "text/html", index, guarded),
        *(_fixed(f"/page/{name}", kind, _built(name), {}) for name, kind in _PAGE_FILES.items()),
    ]


def _built(name: str) -> Callable[[], bytes]:
    return resources.files("cardtable.api.http.page").joinpath("gen", name).read_bytes


def _fixed(path: str, media_type: str, read: Callable[[], bytes], extra: dict[str, str]) -> Route:
    @cache
    def content() -> tuple[bytes, bytes, str]:
        plain = read()
        return plain, gzip.compress(plain, 6, mtime=0), hashlib.sha256(plain).hexdigest()[:32]

    async def serve(request: Request) -> Response:
        plain, packed, digest = content()
        headers = extra | {
            "cache-control": "no-cache",
            "etag": f'W/"{digest}"',
            "vary": "accept-encoding",
            "x-content-type-options": "nosniff",
        }
        if digest in request.headers.get("if-none-match", ""):
            return Response(status_code=304, headers=headers)
        if "gzip" in request.headers.get("accept-encoding", ""):
            headers["content-encoding"] = "gzip"
            return Response(packed, media_type=media_type, headers=headers)
        return Response(plain, media_type=media_type, headers=headers)

    return Route(path, serve)

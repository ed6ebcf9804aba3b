"""The page and the scripts that `npm run build` makes from clients/web."""

from collections.abc import Callable, Sequence
from importlib import resources

from starlette.routing import Route

from cardtable.api.http.fixed_files import fixed_route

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
    return fixed_route("/cardtable-table.js", _SCRIPT, _built("cardtable-table.js"), anywhere)


def page_routes(features: Sequence[str]) -> list[Route]:
    """`features` become attributes of the page's element."""

    def index() -> bytes:
        tag = " ".join(["<cardtable-page", *features])
        return _built("index.html")().replace(b"<cardtable-page", tag.encode())

    guarded = {"content-security-policy": POLICY, "referrer-policy": "same-origin"}
    return [
        fixed_route("/", "text/html", index, guarded),
        *(
            fixed_route(f"/page/{name}", kind, _built(name), {})
            for name, kind in _PAGE_FILES.items()
        ),
    ]


def _built(name: str) -> Callable[[], bytes]:
    return resources.files("cardtable.api.http.page").joinpath("gen", name).read_bytes

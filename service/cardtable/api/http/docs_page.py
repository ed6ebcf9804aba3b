"""/openapi.json, and /docs: Swagger UI, served whole from this process."""

from importlib import resources

import msgspec
from starlette.routing import Route

from cardtable.api.http.fixed_files import fixed_route
from cardtable.api.http_replies import JSON
from cardtable.api.openapi.document import document

# Addresses are relative, so the page also works under a proxy's path prefix.
_PAGE = b"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>cardtable API</title>
<link rel="icon" href="docs/favicon-32x32.png">
<link rel="stylesheet" href="docs/swagger-ui.css">
<div id="docs"></div>
<script src="docs/swagger-ui-bundle.js"></script>
<script src="docs/start.js"></script>
</html>
"""
_START = b"""SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#docs",
  deepLinking: true,
  tryItOutEnabled: true,
  validatorUrl: null,
});
"""
# People paste API keys into this page, so the browser is told to talk to nobody else.
_POLICY = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'"
_SWAGGER_FILES = {
    "swagger-ui-bundle.js": "text/javascript",
    "swagger-ui.css": "text/css",
    "favicon-32x32.png": "image/png",
}


def docs_routes() -> list[Route]:
    swagger = resources.files("fastapi_swagger.resources")
    guarded = {"content-security-policy": _POLICY}
    return [
        fixed_route("/openapi.json", JSON, lambda: msgspec.json.encode(document()), guarded),
        fixed_route("/docs", "text/html", lambda: _PAGE, guarded),
        fixed_route("/docs/start.js", "text/javascript", lambda: _START, guarded),
        *(
            fixed_route(f"/docs/{name}", media_type, swagger.joinpath(name).read_bytes, guarded)
            for name, media_type in _SWAGGER_FILES.items()
        ),
    ]

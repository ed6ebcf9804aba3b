"""The HTTP port: REST, Server-Sent Events, the WebSocket and the browser's page."""

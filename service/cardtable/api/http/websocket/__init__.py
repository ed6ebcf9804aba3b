"""Live sessions on WebSockets."""

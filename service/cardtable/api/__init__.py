"""Thin adapters from gRPC, REST, SSE and WebSocket to the use cases."""

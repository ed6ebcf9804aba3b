"""The gRPC port: the service's calls, live sessions, health and reflection."""

"""The service's calls over Connect and gRPC-Web."""

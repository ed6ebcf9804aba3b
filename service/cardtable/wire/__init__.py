"""Protobuf and JSON, to and from the rules and the tables."""

"""The OpenAPI document, derived from the proto."""

"""Refusals, as either protocol reports them."""

from contextlib import contextmanager

import pytest
from google.rpc.error_details_pb2 import ErrorInfo
from grpc_status import rpc_status

_REASONS = {
    ("INVALID_ARGUMENT", 400): "INVALID_REQUEST INVALID_CARD",
    ("UNAUTHENTICATED", 401): "BAD_CREDENTIAL TOKEN_EXPIRED",
    ("PERMISSION_DENIED", 403): "NOT_SEATED PORTAL_ONLY",
    ("NOT_FOUND", 404): "TABLE_NOT_FOUND ROUTE_NOT_FOUND",
    ("UNIMPLEMENTED", 405): "METHOD_NOT_ALLOWED",
    ("FAILED_PRECONDITION", 409): """
        WRONG_GAME WRONG_PHASE TABLE_ENDED NOT_YOUR_TURN CARD_NOT_IN_HAND TABLE_FULL SEAT_TAKEN
        ALREADY_SEATED CONTRACT_NOT_AVAILABLE MUST_FOLLOW_SUIT MUST_PLAY_PENALTY_CARD MUST_TRUMP
        MUST_RAISE_TRUMP LEAD_NOT_ALLOWED NOT_A_COMBINATION DOES_NOT_BEAT MUST_LEAD
        CANNOT_INTERRUPT CANNOT_REVEAL CANNOT_CLAIM_REDEAL TABLE_PAUSED MIGRATION_NEEDED""",
    ("ABORTED", 409): "STALE_TURN",
    ("ALREADY_EXISTS", 409): "REQUEST_ID_REUSED",
    ("RESOURCE_EXHAUSTED", 413): "REQUEST_TOO_LARGE",
    ("RESOURCE_EXHAUSTED", 429): "RATE_LIMITED TOO_MANY_TABLES",
    ("UNAVAILABLE", 503): """
        STORE_UNAVAILABLE OVERLOADED SHUTTING_DOWN IDENTITY_PROVIDER_UNAVAILABLE""",
    ("INTERNAL", 500): "INTERNAL",
}
# The promised gRPC code and HTTP status of each reason, kept apart from the service's own table.
STATUSES = {reason: pair for pair, reasons in _REASONS.items() for reason in reasons.split()}


class Refused(Exception):
    """`status` is set over REST and `code` over gRPC. `reason` is None if the service gave none."""

    def __init__(self, reason, detail, metadata, *, status=None, code=None):
        super().__init__(f"{reason} ({status or code}): {detail} {metadata}")
        self.reason = reason
        self.detail = detail
        self.metadata = metadata
        self.status = status
        self.code = code

    @classmethod
    def from_problem(cls, problem):
        assert problem["title"], problem
        return cls(
            problem["reason"], problem["detail"], problem["metadata"], status=problem["status"]
        )

    @classmethod
    def from_http(cls, status, content_type, problem):
        assert content_type.startswith("application/problem+json"), (status, problem)
        assert problem["status"] == status
        return cls.from_problem(problem)

    @classmethod
    def from_grpc(cls, error):
        status = rpc_status.from_call(error)
        info = ErrorInfo()
        if status and any(detail.Unpack(info) for detail in status.details):
            assert info.domain == "cardtable"
        metadata = dict(info.metadata)
        return cls(info.reason or None, error.details(), metadata, code=error.code().name)


@contextmanager
def refused(reason, **metadata):
    """Expect this reason, with its promised status and this metadata. Yields pytest's `excinfo`."""
    with pytest.raises(Refused) as caught:
        yield caught
    error = caught.value
    assert error.reason == reason, f"expected {reason}, got {error}"
    assert (error.code or error.status) in STATUSES[reason], error
    assert error.detail, error
    assert metadata.items() <= error.metadata.items(), error


@contextmanager
def invalid(field, reason="INVALID_REQUEST"):
    """Expect a malformed request, with `field` somewhere in the path that the refusal names."""
    with refused(reason) as caught:
        yield caught
    assert field in caught.value.metadata.get("field", ""), caught.value

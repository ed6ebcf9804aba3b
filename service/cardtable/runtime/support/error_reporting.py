"""Logging the service's own faults, and what a caller is told of them."""

import logging
import secrets

from cardtable.errors import Reason, Refusal
from cardtable.runtime.support import metrics

log = logging.getLogger(__name__)


def report_error(error: Exception) -> None:
    """Log and count a fault that no caller will hear of. A Refusal is no fault."""
    as_refusal(error)


def as_refusal(error: Exception) -> Refusal:
    """What to tell the caller. Anything but a Refusal is logged under an id that they are given."""
    if isinstance(error, Refusal):
        return error
    error_id = secrets.token_hex(8)
    metrics.FAULTS.inc()
    log.error("Internal error", exc_info=error, extra={"fields": {"errorId": error_id}})
    return Refusal(
        Reason.INTERNAL,
        f"Something went wrong in the service: tell its operator the error id {error_id}",
        errorId=error_id,
    )


def shutting_down() -> Refusal:
    return Refusal(Reason.SHUTTING_DOWN, "This replica is stopping: try again, to reach another")

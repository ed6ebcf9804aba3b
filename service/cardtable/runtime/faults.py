"""What a caller is told when the fault is ours."""

import logging
import secrets

from cardtable.errors import Reason, Refusal
from cardtable.runtime import metrics

log = logging.getLogger(__name__)


def as_refusal(error: Exception) -> Refusal:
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

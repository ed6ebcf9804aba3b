"""Milliseconds, to and from protobuf's times and durations."""

from google.protobuf.duration_pb2 import Duration
from google.protobuf.timestamp_pb2 import Timestamp
from msgspec.structs import asdict

from cardtable.errors import invalid
from cardtable.tables.settings import Timing
from cardtable.wire.gen import table_pb2

NANOS_IN_A_MILLISECOND = 1_000_000
YEAR_1, YEAR_10000 = -62_135_596_800, 253_402_300_800


def timestamp(time: int | None) -> Timestamp | None:
    if time is None:
        return None
    return Timestamp(seconds=time // 1000, nanos=time % 1000 * NANOS_IN_A_MILLISECOND)


def duration(length: int | None) -> Duration | None:
    if length is None:
        return None
    return Duration(seconds=length // 1000, nanos=length % 1000 * NANOS_IN_A_MILLISECOND)


def timing_message(timing: Timing) -> table_pb2.Timing:
    return table_pb2.Timing(**{name: duration(length) for name, length in asdict(timing).items()})


def read_timestamp(time: Timestamp, field: str) -> int:
    """Rounds down."""
    if not (YEAR_1 <= time.seconds < YEAR_10000 and 0 <= time.nanos < 10**9):
        raise invalid(field, f"{field} is not a time between the years 1 and 9999")
    return time.seconds * 1000 + time.nanos // NANOS_IN_A_MILLISECOND


def read_duration(length: Duration, field: str, most: int) -> int:
    """Rounds up, so that only zero means zero."""
    if length.seconds < 0 or length.nanos < 0:
        raise invalid(field, f"{field} cannot be negative")
    milliseconds = length.seconds * 1000 - (-length.nanos // NANOS_IN_A_MILLISECOND)
    if milliseconds > most:
        raise invalid(field, f"{field} can be at most {most // 1000}s")
    return milliseconds

"""Times and durations, as the libraries of common languages write them."""

from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cardtable.errors import Refusal
from cardtable.wire.encoding.json_in_text import parse_query
from cardtable.wire.encoding.json_in_times import read_duration, read_timestamp

TIMES = [
    "2030-01-31T18:00:00Z",
    "2030-01-31t18:00:00z",
    "2030-01-31T18:00:00+0000",
    "2030-01-31T21:00:00.000+0300",
    "2030-01-31T12:30:00,0000000-05:30",
    "2030-01-31T13:00:00−05:00",
    "2030-01-31T18:00Z",
    "2030-01-31T21:00+03:00[Europe/Istanbul]",
    "2030-01-31T18:00Z[UTC]",
    "20300131T180000Z",
    "2030-01-31 21:00:00+03",
    "2030-01-31 18:00:00 UTC",
    "2030-01-31 21:00:00 +0300",
    "2030-01-31 13:00:00 -0500 EST",
    "2030-01-31 21:00:00 +0300 +03 m=+0.000000001",
    "Thu, 31 Jan 2030 18:00:00 GMT",
    "Thu, 31 Jan 2030 21:00:00 +0300",
    "Thu Jan 31 2030 21:00:00 GMT+0300 (Türkiye Standart Saati)",
    "2030-01-31T18:00:00Z\r\n",
]
DURATIONS = {
    "90.5s": ["90.500s", "1m30.5s", "90500ms", "1min 30.5 s", "9.05e1s", " 90.5S ", "PT1M30.5S"],
    "93784s": ["1d2h3m4s", "P1DT2H3M4S", "1.02:03:04", "1 day, 2:03:04", "26:03:04.0000000"],
    "0.3s": ["0.30000000000000004s", ".3s", "300000µs", "0:00:00.300000"],
    "-1.5s": ["-1.5s", "-PT1.5S"],
    "0.000000001s": ["0.000000001s"],
}


@pytest.mark.parametrize("text", TIMES)
def test_a_time_is_read_whether_or_not_its_plus_was_escaped(text):
    for query in (quote(text), quote(text, safe="+")):
        value = parse_query(f"t={query}".encode())["t"]
        assert read_timestamp(value, "t").ToJsonString() == "2030-01-31T18:00:00Z"


@pytest.mark.parametrize(("canonical", "spellings"), DURATIONS.items())
def test_spellings_of_a_duration(canonical, spellings):
    nanoseconds = round(float(canonical[:-1]) * 10**9)
    read = {text: read_duration(text, "d").ToNanoseconds() for text in spellings}
    assert read == dict.fromkeys(spellings, nanoseconds)


@pytest.mark.parametrize(
    ("read", "value", "cause"),
    [
        (read_timestamp, "2030-01-31T18:00:00", "no time zone"),
        (read_timestamp, "2030-01-31 03:00", "no time zone"),
        (read_timestamp, "2030-01-31", "no time of day"),
        (read_timestamp, "2030-01-31+03:00", "no time of day"),
        (read_timestamp, "2030-02-30T18:00:00Z", "does not exist"),
        (read_timestamp, "Thu, 31 Foo 2030 18:00:00 GMT", "does not exist"),
        (read_timestamp, "2030-01-31T18%3A00%3A00Z", "encoded twice"),
        (read_timestamp, "01/02/2030 18:00:00 +00:00", "ISO 8601"),
        (read_timestamp, "2030-01-31 18:00:00 CST", "ISO 8601"),
        (read_timestamp, "2030-01-31T18:00.5Z", "ISO 8601"),
        (read_timestamp, "1896112800", "seconds or milliseconds"),
        (read_timestamp, 1896112800000, "seconds or milliseconds"),
        (read_duration, 30, "no unit"),
        (read_duration, "30", "no unit"),
        (read_duration, "1,500s", "comma"),
        (read_duration, "1e99s", "too long"),
        *((read_duration, text, "not a duration") for text in ("1:30", "P1M", "1M", "", "-", "s")),
    ],
)
def test_what_is_ambiguous_or_wrong_is_refused_with_its_cause(read, value, cause):
    with pytest.raises(Refusal) as caught:
        read(value, "field")
    assert cause in caught.value.detail


@settings(max_examples=300)
@given(
    st.sampled_from([*TIMES, *(text for texts in DURATIONS.values() for text in texts)]),
    st.integers(0, 40),
    st.integers(0, 3),
    st.text("0123456789:-+.,TZPe \ud800", max_size=12),
)
def test_a_damaged_spelling_is_read_or_refused(text, at, cut, noise):
    for read in (read_timestamp, read_duration):
        try:
            said = read(text[:at] + noise + text[at + cut :], "field").ToJsonString()
        except Refusal as refusal:
            said = refusal.detail
        assert said.isprintable()

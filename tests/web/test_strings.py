import json
import re

from cardtable.errors import Reason
from cardtable.wire.gen import king_pb2, sasakki_pb2, table_pb2
from tests.web.browser import ROOT

AREAS = [
    json.loads(path.read_text("utf-8"))
    for path in (ROOT / "clients/web/src/text/strings").glob("*.json")
]
STRINGS = {key: texts for area in AREAS for key, texts in area.items()}
# Only a fault in the client could bring these about, so they share one sentence.
FAULTS = {"REQUEST_ID_REUSED", "REQUEST_TOO_LARGE", "ROUTE_NOT_FOUND", "METHOD_NOT_ALLOWED"}


def test_every_string_is_in_every_language_with_the_same_blanks():
    for key, texts in STRINGS.items():
        assert list(texts) == ["en", "tr", "ko"], key
        assert all(texts.values()) or key == "translated", key
        assert len({frozenset(re.findall(r"{\w+}", text)) for text in texts.values()}) == 1, key


def test_no_key_is_in_two_files():
    assert sum(map(len, AREAS)) == len(STRINGS)


def test_whatever_the_api_names_has_words():
    def named(prefix, enum):
        return [f"{prefix}.{value.name.partition('_')[2]}" for value in enum.DESCRIPTOR.values[1:]]

    rules = (*king_pb2.KingRules.DESCRIPTOR.fields, *sasakki_pb2.SasakkiRules.DESCRIPTOR.fields)
    needed = {
        *(f"error.{reason.name}" for reason in Reason if reason.name not in FAULTS),
        *(f"house.{field.json_name}" for field in rules),
        *named("bot", table_pb2.Bot),
        *named("game", table_pb2.Game),
        *named("contract", king_pb2.Contract),
        *named("worth", king_pb2.Contract),
        *named("combination", sasakki_pb2.Combination),
    }
    assert needed - set(STRINGS) == set()

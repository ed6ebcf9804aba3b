"""Each form in which a user's file opens, with the text that it gives."""

import codecs

import click
import pytest

from cardtable.cli import data_dir
from cardtable.cli.text_files import read_text
from cardtable.server.settings.secret_sources import Source

MARKED = {
    "utf-8": codecs.BOM_UTF8,
    "utf-16-le": codecs.BOM_UTF16_LE,
    "utf-16-be": codecs.BOM_UTF16_BE,
    "utf-32-le": codecs.BOM_UTF32_LE,
    "utf-32-be": codecs.BOM_UTF32_BE,
}
FORMS = [*MARKED.items(), *((name, b"") for name in ("utf-8", "utf-16-le", "utf-16-be", "cp1252"))]
TEXTS = [
    "game: king\n",
    "game: king\ndescription: Zoë’s café – 5 €\n",
    "game: king\ndescription: café",
    "game: king\ndescription: Rıfkı, 사사끼, Привет 🂡\nhands: [3♣–7♣ A♠]\n",
    "game: king\ndescription: " + "사사끼를 하자 " * 20,
    "# coding: cp1252\ndescription: Zoë\n",
    "# coding: utf-8\ndescription: Zoë\n",
    '{"displayName": "<meta charset=utf-16>", "é": 1}\n',
    '{"displayName": "<meta charset=windows-1252>é"}\n',
    "description: +AGE- ~{ \x1b$B\n",
    "# padding\n" * 25_000 + "description: Zoë\n",
]
SECRET = "0123456789abcdef" * 3
SECRETS = [SECRET, f"şifre-{SECRET}é", f"Ã©{SECRET}", f"{SECRET}\r+AGE-\x1a", f"\x01\x02{SECRET}"]


@pytest.fixture
def saved(tmp_path):
    def save(data):
        (tmp_path / "api-key").write_bytes(data)
        return tmp_path / "api-key"

    return save


def as_setting(path):
    return Source("token-secret", None, path).read(str)


def as_dev_key(path):
    return data_dir.saved_api_key(path.parent)


@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
@pytest.mark.parametrize(("encoding", "mark"), FORMS)
def test_a_file_gives_its_text(saved, encoding, mark, text):
    held = text.encode(encoding, "ignore").decode(encoding)
    assert read_text(str(saved(mark + held.encode(encoding)))) == held


@pytest.mark.parametrize(("encoding", "mark"), FORMS)
@pytest.mark.parametrize("text", ["a: é\r\nb: 2\r\n", "a: é\rb: 2\r", "a: é\r\nb: 2\r\n\x1a"])
def test_line_ends_and_a_final_ctrl_z(saved, encoding, mark, text):
    assert read_text(str(saved(mark + text.encode(encoding)))) == "a: é\nb: 2\n"


@pytest.mark.parametrize(
    ("data", "text"), [(b"", ""), (codecs.BOM_UTF8, ""), (codecs.BOM_UTF8 * 2 + b"a", "a")]
)
def test_no_text_and_a_doubled_mark(saved, data, text):
    assert read_text(str(saved(data))) == text


@pytest.mark.parametrize("secret", SECRETS, ids=range(len(SECRETS)))
@pytest.mark.parametrize(("encoding", "mark"), [("utf-8", b""), *list(MARKED.items())[:3]])
def test_a_secret_is_read_exactly(saved, encoding, mark, secret):
    assert as_setting(saved(mark + secret.encode(encoding))) == secret


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_the_dev_key_is_read_without_its_line_end(saved, encoding):
    assert as_dev_key(saved(f"{SECRET}\r\n".encode(encoding))) == SECRET


@pytest.mark.parametrize("read", [as_setting, as_dev_key])
@pytest.mark.parametrize("encoding", ["utf-16", "utf-32"])
def test_a_secret_in_wide_characters_is_not_misread(saved, read, encoding):
    assert read(saved(SECRET.encode(encoding))) == SECRET


@pytest.mark.parametrize("read", [as_setting, as_dev_key])
@pytest.mark.parametrize(
    "data",
    [
        f"şifre{SECRET}".encode("cp1254"),
        f"{SECRET}é".encode("cp1252"),
        SECRET.encode("utf-16")[:-1],
        SECRET.encode("utf-16-le"),
        SECRET.encode() + "\r\n".encode("utf-16-le"),
        SECRET.encode() + SECRET.encode("utf-16-le"),
    ],
    ids=["Turkish", "Western", "cut short", "no mark", "wide line end", "appended by PowerShell"],
)
def test_a_secret_that_could_be_misread_is_refused(saved, read, data):
    with pytest.raises(click.ClickException, match="is not UTF-8 text"):
        read(saved(data))

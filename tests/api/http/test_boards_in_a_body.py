"""Only those who may send boards may send a body with that many values."""

from tests.runtime.commands.directing.test_boards import boards_for
from tests.support.errors import invalid, refused
from tests.support.tables import SASAKKI, new_table


def test_only_an_api_key_creating_a_table_gets_the_larger_limit(rest):
    boards = boards_for(SASAKKI, 64)
    table = new_table(rest, SASAKKI, boards=boards)
    for most, call in [
        (500, lambda: rest.with_token("ann").call("CreateTable", game=SASAKKI, boards=boards)),
        (500, lambda: table.call(None, "Deal", hands=[{}] * 500)),
        (5000, lambda: new_table(rest, SASAKKI, boards=boards * 2)),
    ]:
        with invalid("") as caught:
            call()
        assert caught.value.detail.endswith(f"at most {most}")


def test_nesting_is_checked_as_far_as_that_limit_reaches(rest):
    deep = []
    for _ in range(40):
        deep = [deep]
    with refused("REQUEST_TOO_LARGE", limit="depth"):
        rest.call("CreateTable", game=SASAKKI, boards=[*[{}] * 600, deep])

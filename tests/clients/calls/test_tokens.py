"""The token function."""

import time

from cardtable_client import CardTableError
from tests.clients.kit import create, fails
from tests.support.waiting import at_once, wait_until


class Tokens:
    """Gives, or raises, each of these in turn, and then the last for ever."""

    def __init__(self, *answers):
        self.answers = answers
        self.calls = 0

    def __call__(self):
        answer = self.answers[min(self.calls, len(self.answers) - 1)]
        self.calls += 1
        if isinstance(answer, Exception):
            raise answer
        return answer


def test_a_token_is_renewed_before_it_expires_or_once_it_has(kit):
    portal = kit.portal()
    table = create(portal)
    fresh, brief = kit.token("ann"), kit.token("ann", ttl="3s")
    tokens = Tokens(brief, fresh)
    renewing, states = kit.follow(kit.player(tokens), table)
    expiring, _ = kit.follow(kit.player(brief), table)
    next(renewing)
    with fails("TOKEN_EXPIRED"):
        list(expiring)
    dealt = portal.deal(table)
    assert next(renewing).events == dealt.events
    assert (states, tokens.calls) == ([("live", None)], 2)

    assert kit.player(Tokens(brief, fresh)).get_table(table).you.hand
    assert next(kit.follow(kit.player(Tokens(brief, fresh)), table)[0]).table.you.hand
    only_old = Tokens(brief)
    with fails("TOKEN_EXPIRED"):
        kit.player(only_old).get_table(table)
    with fails("TOKEN_EXPIRED"):
        next(kit.follow(kit.player(only_old), table)[0])
    assert only_old.calls == 4


def test_calls_share_one_token(kit):
    table = create(kit.portal())
    tokens = Tokens(kit.token("ann"))
    ann = kit.player(lambda: time.sleep(0.1) or tokens())
    at_once(4 * [lambda: ann.get_table(table)])
    assert tokens.calls == 1


def test_a_token_function_that_fails_is_tried_again(kit):
    table = create(kit.portal())
    down = OSError("the portal is down")
    assert kit.player(Tokens(down, kit.token("ann"))).get_table(table).id == table.id
    assert next(kit.follow(kit.player(Tokens(down, kit.token("ann"))), table)[0]).table.id
    with fails("TOKEN_UNAVAILABLE"):
        kit.player(Tokens(down), timeout=0.04).follow(table).__next__()


def test_a_token_function_can_end_a_session(kit):
    tokens = Tokens(CardTableError("BAD_CREDENTIAL", "Signed out"))
    session, states = kit.follow(kit.player(tokens), create(kit.portal()))
    with fails("BAD_CREDENTIAL") as caught:
        next(session)
    assert caught.value.message == "Signed out"
    wait_until(lambda: states[-1:] == [("closed", "BAD_CREDENTIAL")])

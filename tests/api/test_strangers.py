"""The budget for strangers, and their turns, with no server."""

import asyncio
from types import SimpleNamespace

import pytest

from cardtable.api import strangers
from cardtable.api.grpc.handlers import GrpcCall
from cardtable.api.grpc.stranger import UNWEIGHED_CHECKS, StrangerLimits
from cardtable.api.options import Timeouts
from cardtable.api.readiness import Readiness
from cardtable.api.strangers import Strangers, Turns
from cardtable.errors import Refusal

KB = 1024


class Stranger:
    turned_away = False

    def turn_away(self):
        self.turned_away = True


def crowd(budget, count, size):
    people = [Stranger() for _ in range(count)]
    for each in people:
        budget.hold(each, size)
    return people


def gone(people):
    return [number for number, each in enumerate(people) if each.turned_away]


def test_the_oldest_make_room_and_the_identified_take_none():
    budget = Strangers(50 * KB)
    people = crowd(budget, 5, 10 * KB)
    budget.forget(people[0])
    people += crowd(budget, 1, 10 * KB)
    assert gone(people) == []
    budget.hold(people[5], 30 * KB)
    assert gone(people) == [1, 2]


def test_large_requests_push_out_each_other_and_not_small_ones():
    budget = Strangers(1000 * KB)
    small, large = crowd(budget, 50, 10 * KB), crowd(budget, 20, 100 * KB)
    assert (gone(small), gone(large)) == ([], list(range(15)))


def test_a_budget_of_zero_is_no_limit():
    assert gone(crowd(Strangers(0), 3, 10**9)) == []


async def test_a_turn_is_cut_short_only_for_a_queue_that_does_not_move(monkeypatch):
    monkeypatch.setattr(strangers, "_QUEUE_SECONDS", 0.01)
    turns, told = Turns(2, 0.001), asyncio.Event()
    first, second, newcomer = Stranger(), Stranger(), Stranger()
    first.turn_away = told.set

    async def dawdle(stranger):
        async with turns.take(stranger):
            await told.wait()

    dawdlers = asyncio.gather(dawdle(first), dawdle(second))
    await asyncio.sleep(0)
    async with turns.take(newcomer):
        assert told.is_set()
    await dawdlers
    assert gone([second, newcomer]) == []


async def test_those_who_ask_together_whether_it_is_ready_share_one_question():
    answers = [True, False]

    async def ready():
        return answers.pop(0)

    readiness = Readiness(SimpleNamespace(ready=ready))
    impatient = asyncio.create_task(readiness.check())
    others = asyncio.gather(*(readiness.check() for _ in range(100)))
    await asyncio.sleep(0)
    impatient.cancel()
    assert await others == [True] * 100
    assert await readiness.check() is False


async def test_grpc_calls_whose_credentials_take_long_to_check_are_strangers_too():
    async def authenticate(*_):
        await asyncio.Event().wait()

    service, limits = SimpleNamespace(authenticate=authenticate), StrangerLimits(200 * KB)
    context = SimpleNamespace(invocation_metadata=tuple, set_trailing_metadata=lambda _: None)
    checks = [
        asyncio.create_task(GrpcCall(context, Timeouts(), limits).authenticate(service))
        for _ in range(50)
    ]
    oldest_weighed = checks[UNWEIGHED_CHECKS]
    with pytest.raises(Refusal, match="OVERLOADED"):
        await oldest_weighed
    assert not checks[-1].done()
    for check in checks:
        check.cancel()
    await asyncio.gather(*checks, return_exceptions=True)
    assert limits.checks_under_way == 0

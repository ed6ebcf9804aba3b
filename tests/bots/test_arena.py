import re
import time

import pytest
from click.testing import CliRunner

from cardtable.bots.arena import Contest, mean_and_margin
from cardtable.bots.levels import Bot
from cardtable.cli.arena import arena
from cardtable.games.king.game import King
from cardtable.games.sasakki.game import Sasakki


def run(line):
    return CliRunner().invoke(arena, line.split())


def score(line):
    result = run(line)
    assert result.exit_code == 0, result.output
    found = re.search(
        r"^Score: (\S+) ± (\S+) a (match|deal) \(95% interval\)$", result.stdout, re.M
    )
    return tuple(float(number.replace(",", "")) for number in found.groups()[:2])


@pytest.mark.parametrize(("line", "floor"), [("king --sets 6", 1200), ("sasakki --sets 60", 1.1)])
def test_steady_is_far_better_than_random(line, floor):
    mean, margin = score(line)
    assert mean > floor > margin > 0


@pytest.mark.parametrize(("game", "deals"), [(King(), 20), (Sasakki(), 1)])
def test_duplicate_deals_take_out_all_the_luck_of_the_cards(game, deals):
    contest = Contest(game, deals, Bot.STEADY, Bot.STEADY, 0, time.process_time)
    assert [contest.play_set(number).score for number in range(2)] == [0, 0]


def test_the_score_depends_on_the_seed_and_the_rules_but_not_on_the_jobs():
    line = "king --sets 3 --bot random --seed"
    first = score(f"{line} 1")
    assert score(f"{line} 1 --jobs 2") == first
    assert score(f"{line} 2") != first
    assert score(f"{line} 1 --rule mustRaiseTrump --rule noEarlyTrumps") != first


@pytest.mark.parametrize(("count", "t"), [(3, 4.303), (10, 2.262), (101, 1.984)])
def test_the_margin_is_students_t_times_the_standard_error(count, t):
    # One score of `count` among zeros has a mean of 1 and a standard error of 1.
    assert mean_and_margin([count] + [0] * (count - 1)) == pytest.approx((1, t), rel=0.01)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("bridge", "'bridge' is not one of 'king', 'sasakki'"),
        ("king --bot clever", "'clever' is not one of 'random', 'steady'"),
        ("king --sets 1", "'--sets': 1 is not in the range"),
        ("king --jobs 0", "'--jobs': 0 is not in the range"),
        ("king --seed x", "'x' is not a valid integer"),
        ("sasakki --rule mustRaiseTrump", 'no rule "mustRaiseTrump": choose forbidOwnInterrupt,'),
    ],
)
def test_a_bad_flag_is_named_in_one_line(line, cause):
    result = run(line)
    assert result.exit_code == 2
    assert cause in result.stderr.splitlines()[-1]
    assert not result.stdout

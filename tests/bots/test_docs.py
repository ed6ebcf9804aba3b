"""What docs/bots.md shows is what happens."""

import re
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from cardtable.cli.arena import arena
from tests.support.replica import api_key, environment
from tests.support.waiting import PATIENCE

PAGE = (Path(__file__).parents[2] / "docs" / "bots.md").read_text(encoding="utf-8")


def block(language):
    [text] = re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.M | re.S)
    return text


def test_the_arena_prints_the_score_shown():
    command, title, score, _ = block("console").splitlines()
    printed = CliRunner().invoke(arena, command.removeprefix("$ cardtable arena").split()).stdout
    assert printed.splitlines()[:2] == [title, score]


def test_the_example_bot_plays_a_match(replicas):
    printed = subprocess.check_output(
        [sys.executable, "-c", block("python")],
        env=environment(SERVER=f"http://{replicas[0].grpc_address}", API_KEY=api_key()),
        text=True,
        timeout=4 * PATIENCE,
    )
    scores = [int(score) for score in printed.removeprefix("Final scores:").split()]
    assert (len(scores), sum(scores)) == (4, 0)

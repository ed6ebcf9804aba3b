"""A short run of the training command, and the measuring against the held-out style."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from cardtable.bots.strong.network import read, shipped
from training import command, held_out
from training.course import SYLLABUSES, Course

ROOT = Path(__file__).parents[2]


def folders(path):
    return ["--checkpoints", str(path / "checkpoints"), "--output", str(path)]


def train(path, *arguments):
    return CliRunner().invoke(command.train, [*arguments, *folders(path)])


def weights(path, game):
    with (path / game / "strong" / "weights.npz").open("rb") as file:
        return read(file)


def shapes(networks):
    return {name: [matrix.shape for matrix in network] for name, network in networks.items()}


@pytest.mark.slow
def test_a_short_run_makes_networks_that_fit_the_package(tmp_path):
    arguments = ["--rounds", "3", "--deals", "100", *folders(tmp_path)]
    output = subprocess.check_output(
        [sys.executable, "-m", "training", *arguments], cwd=ROOT, text=True
    )
    for game in SYLLABUSES:
        assert f"{game}: round 3 of 3, " in output
        networks = weights(tmp_path, game)
        assert shapes(networks) == shapes(shipped(f"cardtable.bots.{game}.strong"))
        assert all(np.isfinite(matrix).all() for each in networks.values() for matrix in each)


@pytest.mark.slow
def test_a_run_that_was_stopped_ends_with_the_same_weights(tmp_path, monkeypatch):
    arguments = "sasakki", "--rounds", "4", "--deals", "20", "--seed", "7"
    assert train(tmp_path / "whole", *arguments).exit_code == 0

    def save_and_stop(course, path, save=Course.save):
        save(course, path)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(command, "ROUNDS_BETWEEN_CHECKPOINTS", 3)
        patch.setattr(Course, "save", save_and_stop)
        assert train(tmp_path / "stopped", *arguments).exit_code == 1
    assert not (tmp_path / "stopped" / "sasakki" / "strong" / "weights.npz").exists()
    assert "going on from round 3" in train(tmp_path / "stopped", *arguments).output
    whole, stopped = (weights(tmp_path / run, "sasakki")["playing"] for run in ("whole", "stopped"))
    assert all(map(np.array_equal, whole, stopped))


@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 cut short", b"something else"])
def test_a_damaged_checkpoint_is_named(tmp_path, content):
    (tmp_path / "checkpoints").mkdir()
    (tmp_path / "checkpoints" / "sasakki-seed1-1x10.npz").write_bytes(content)
    result = train(tmp_path, "sasakki", "--rounds", "1", "--deals", "10")
    assert result.exit_code == 1
    assert "sasakki-seed1-1x10.npz is damaged" in result.output


@pytest.mark.parametrize(("game", "sets"), [("king", "3"), ("sasakki", "60")])
def test_the_held_out_style_plays_legally_and_far_better_than_random(game, sets):
    result = CliRunner().invoke(held_out.measure, [game, "--bot", "random", "--sets", sets])
    assert result.output.startswith("Score: -")

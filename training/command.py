"""The command that trains the strong bot from nothing, and writes its weights."""

import time
from pathlib import Path
from zipfile import BadZipFile

import click
import numpy as np

import cardtable.bots
from cardtable.bots.strong.network import WEIGHTS, write
from training.course import SYLLABUSES, Course

SHIPPED = Path(cardtable.bots.__file__).parent
FOLDER = click.Path(file_okay=False, writable=True, path_type=Path)
ROUNDS_BETWEEN_CHECKPOINTS = 10


@click.command()
@click.argument("games", nargs=-1, type=click.Choice(list(SYLLABUSES), case_sensitive=False))
@click.option(
    "--seed",
    "random_seed",
    type=click.IntRange(0),
    default=1,
    show_default=True,
    metavar="N",
    help="The random seed of the first weights, the cards and the players.",
)
@click.option("--rounds", type=click.IntRange(1), metavar="N", help="How many rounds to train for.")
@click.option("--deals", type=click.IntRange(10, 100_000), metavar="N", help="Deals in a round.")
@click.option(
    "--checkpoints",
    type=FOLDER,
    default="build/training",
    show_default=True,
    help="Where to save progress. A run that was stopped goes on from there.",
)
@click.option(
    "--output",
    type=FOLDER,
    default=SHIPPED,
    help=f"Where to write GAME/strong/{WEIGHTS}. By default, over the package's own.",
)
def train(
    games: tuple[str, ...],
    random_seed: int,
    rounds: int | None,
    deals: int | None,
    checkpoints: Path,
    output: Path,
) -> None:
    """Train the strong bot by self-play, at the games named or at all of them.

    The defaults are those that made the weights in the package.
    """
    for game in games or SYLLABUSES:
        usual = SYLLABUSES[game]
        syllabus = usual._replace(rounds=rounds or usual.rounds, deals=deals or usual.deals)
        plan = f"{game}-seed{random_seed}-{syllabus.rounds}x{syllabus.deals}"
        checkpoint, weights = checkpoints / f"{plan}.npz", output / game / "strong" / WEIGHTS
        try:
            for path in (checkpoint, weights):
                path.parent.mkdir(parents=True, exist_ok=True)
            course = Course(syllabus, random_seed)
            _finish(game, course, syllabus.rounds, checkpoint)
            with weights.open("wb") as file:
                write(file, course.networks)
        except OSError as error:
            raise click.ClickException(str(error)) from None
        click.echo(f"{game}: wrote {weights}")


def _finish(game: str, course: Course, rounds: int, checkpoint: Path) -> None:
    if checkpoint.exists():
        try:
            course.restore(checkpoint)
        except (BadZipFile, EOFError, KeyError, ValueError):
            problem = "is damaged, or is of other networks: delete it to start again"
            raise click.ClickException(f"{checkpoint} {problem}") from None
        click.echo(f"{game}: going on from round {course.round}, in {checkpoint}")
    start, scores = time.process_time(), []
    while course.round < rounds:
        scores += course.train_round().against_steady.tolist()
        if course.round % ROUNDS_BETWEEN_CHECKPOINTS == 0 or course.round == rounds:
            course.save(checkpoint)
            score = f"{np.mean(scores):+,.2f}" if scores else "no deals"
            spent = f"{(time.process_time() - start) / 60:.1f} minutes of CPU"
            click.echo(f"{game}: round {course.round} of {rounds}, {score} against steady, {spent}")
            scores = []

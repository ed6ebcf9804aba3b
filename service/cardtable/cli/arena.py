"""`cardtable arena`: measure one bot against another, with no server."""

import multiprocessing
import signal
import time
from collections.abc import Iterator

import click
from tqdm import tqdm

from cardtable.bots.arena import FEWEST_SETS, Contest, Effort, SetResult, mean_and_margin
from cardtable.bots.levels import Bot
from cardtable.bots.registry import REPERTOIRES
from cardtable.errors import quoted
from cardtable.games.cards import in_words
from cardtable.games.game import Game

LEVELS = click.Choice(Bot, case_sensitive=False)


@click.command()
@click.argument("game", type=click.Choice(list(REPERTOIRES), case_sensitive=False))
@click.option("--bot", type=LEVELS, default="steady", show_default=True, help="The bot to measure.")
@click.option(
    "--against", type=LEVELS, default="random", show_default=True, help="The other three."
)
@click.option(
    "--sets",
    type=click.IntRange(FEWEST_SETS, 1_000_000),
    default=200,
    show_default=True,
    metavar="N",
    help="How many sets to play.",
)
@click.option(
    "--rule",
    "rules",
    multiple=True,
    metavar="NAME",
    help="A house rule to switch on, such as mustRaiseTrump. May be repeated.",
)
@click.option(
    "--seed",
    "random_seed",
    type=int,
    default=0,
    show_default=True,
    metavar="N",
    help="The same random seed gives the same cards and scores.",
)
@click.option(
    "--jobs",
    type=click.IntRange(1, 256),
    default=1,
    show_default=True,
    metavar="N",
    help="How many processes to play in.",
)
def arena(
    game: str,
    bot: Bot,
    against: Bot,
    sets: int,
    rules: tuple[str, ...],
    random_seed: int,
    jobs: int,
) -> None:
    """Play one bot against three of another, offline.

    A set is one deal, or a whole match if the game's deals depend on each other. It is played four
    times on the same cards, with the bot in each seat in turn.
    """
    deals = REPERTOIRES[game].arena_deals
    contest = Contest(_with_rules(game, rules), deals, bot, against, random_seed, time.process_time)
    scores, ours, theirs = [], Effort(), Effort()
    # disable=None draws the bar only on a terminal.
    for result in tqdm(_play(contest, sets, jobs), total=sets, unit="set", disable=None):
        scores.append(result.score)
        ours.add(result.bot)
        theirs.add(result.against)

    mean, margin = mean_and_margin(scores)
    unit, digits = ("deal", 2) if deals == 1 else ("match", 0)
    name, other = bot.name.lower(), against.name.lower()
    title = contest.game.name + (f" with {in_words(rules, 'and')}" if rules else "")
    click.echo(f"{title}: {name} against three {other} bots, {sets:,} sets, seed {random_seed}")
    click.echo(f"Score: {mean:+,.{digits}f} ± {margin:,.{digits}f} a {unit} (95% interval)")
    click.echo(f"CPU a move: {name} {_cost(ours)}, {other} {_cost(theirs)}")


def _with_rules(game: str, names: tuple[str, ...]) -> Game:
    repertoire = REPERTOIRES[game]
    fields = {_camel_case(field): field for field in repertoire.rules._fields}
    for name in names:
        if name not in fields:
            raise click.BadParameter(
                f"{game.title()} has no rule {quoted(name)}: choose {in_words(fields, 'or')}",
                param_hint="'--rule'",
            )
    return repertoire.game(repertoire.rules(**{fields[name]: True for name in names}))


def _camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.title() for word in rest)


def _play(contest: Contest, sets: int, jobs: int) -> Iterator[SetResult]:
    if jobs == 1:
        yield from map(contest.play_set, range(sets))
        return
    # The workers ignore Ctrl-C, so that it ends the command without a traceback from each.
    ignoring = (signal.SIGINT, signal.SIG_IGN)
    with multiprocessing.get_context("spawn").Pool(
        min(jobs, sets), signal.signal, ignoring
    ) as pool:
        yield from pool.imap(contest.play_set, range(sets))


def _cost(effort: Effort) -> str:
    mean, longest = 1000 * effort.seconds / effort.moves, 1000 * effort.longest
    return f"{mean:.3f} ms (longest {longest:.1f} ms)"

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
from cardtable.errors import Refusal, quoted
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
    help="A house rule to switch on, such as mustRaiseTrump or makeKingTricks=11. May be repeated.",
)
@click.option("--wins", is_flag=True, help="Also print how often the bot is among the winners.")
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
    wins: bool,
    random_seed: int,
    jobs: int,
) -> None:
    """Play one bot against three of another, offline.

    A set is one deal, or a whole match if the game's deals depend on each other. It is played four
    times on the same cards, with the bot in each seat in turn.
    """
    played = _with_rules(game, rules)
    deals = min(REPERTOIRES[game].arena_deals, played.max_deal_count)
    contest = Contest(played, deals, bot, against, random_seed, time.process_time)
    scores, won, ours, theirs = [], [], Effort(), Effort()
    # disable=None draws the bar only on a terminal.
    for result in tqdm(_play(contest, sets, jobs), total=sets, unit="set", disable=None):
        scores.append(result.score)
        won.append(result.wins)
        ours.add(result.bot)
        theirs.add(result.against)

    mean, margin = mean_and_margin(scores)
    unit, digits = ("deal", 2) if deals == 1 else ("match", 0)
    name, other = bot.name.lower(), against.name.lower()
    title = contest.game.name + (f" with {in_words(rules, 'and')}" if rules else "")
    click.echo(f"{title}: {name} against three {other} bots, {sets:,} sets, seed {random_seed}")
    click.echo(f"Score: {mean:+,.{digits}f} ± {margin:,.{digits}f} a {unit} (95% interval)")
    if wins:
        click.echo("Wins: {:.0%} ± {:.0%}, alone or shared".format(*mean_and_margin(won)))
    click.echo(f"CPU a move: {name} {_cost(ours)}, {other} {_cost(theirs)}")


def _with_rules(game: str, rules: tuple[str, ...]) -> Game:
    repertoire = REPERTOIRES[game]
    try:
        return repertoire.game(repertoire.rules(**dict(_read_rule(game, rule) for rule in rules)))
    except Refusal as refusal:
        raise _bad_rule(refusal.detail) from None


def _read_rule(game: str, rule: str) -> tuple[str, int]:
    defaults = REPERTOIRES[game].rules._field_defaults
    fields = {_camel_case(field): field for field in defaults}
    name, equals, value = map(str.strip, rule.partition("="))
    if name not in fields:
        choices = in_words(fields, "or")
        raise _bad_rule(f"{game.title()} has no rule {quoted(name)}: choose {choices}")
    if isinstance(defaults[fields[name]], bool):
        if equals:
            raise _bad_rule(f"{name} takes no value: name it to switch it on")
        return fields[name], True
    try:
        return fields[name], int(value)
    except ValueError:
        raise _bad_rule(f"{name} needs a number: write {name}=N") from None


def _bad_rule(message: str) -> click.BadParameter:
    return click.BadParameter(message, param_hint="'--rule'")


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

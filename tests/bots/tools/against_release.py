"""Play one of today's bots against three steady bots of the last release, as the arena would.

Run `python -m tests.bots.tools.against_release --help` in a clone that has the whole history.
"""

import sys
import time
from types import ModuleType

import click

from cardtable.bots.arena import FEWEST_SETS, Contest, mean_and_margin
from cardtable.bots.levels import Bot
from cardtable.bots.registry import REPERTOIRES
from tests.upgrades import release

# What each game's steady bot is made of, each module after those that it imports.
MODULES = {"king": ("judgement", "declaring", "steady"), "sasakki": ("planning", "sides", "steady")}


def released_steady(key):
    for name in MODULES[key]:
        source = release.page(f"service/cardtable/bots/{key}/{name}.py")
        package = sys.modules.setdefault(f"released_{key}", ModuleType(f"released_{key}"))
        module = sys.modules[f"released_{key}.{name}"] = ModuleType(f"released_{key}.{name}")
        setattr(package, name, module)
        exec(source.replace(f"cardtable.bots.{key}", package.__name__), vars(module))
    return lambda knowledge: module.steady_move(*knowledge)


@click.command()
@click.argument("key", type=click.Choice(list(MODULES)))
@click.option("--bot", type=click.Choice(Bot, case_sensitive=False), default="steady")
@click.option("--sets", type=click.IntRange(FEWEST_SETS), default=200)
@click.option("--seed", "random_seed", type=int, default=0)
def main(key, bot, sets, random_seed):
    repertoire = REPERTOIRES[key]
    game, deals = repertoire.game(repertoire.rules()), repertoire.arena_deals
    contest = Contest(game, deals, bot, released_steady(key), random_seed, time.process_time)
    mean, margin = mean_and_margin([contest.play_set(number).score for number in range(sets)])
    click.echo(f"Score: {mean:+.3f} ± {margin:.3f} (95% interval)")


if __name__ == "__main__":
    main()

"""The tables that the crowd asks for."""

import random

from cardtable.wire.gen.king_pb2 import KingRules
from cardtable.wire.gen.sasakki_pb2 import SasakkiRules

PLAYERS = ("ann", "bob", "cem", "dua")
ABSENT = "eda"
BOTS = ({"bot": "BOT_STEADY"}, {"bot": "BOT_RANDOM"})
STRONG = {"bot": "BOT_STRONG"}
RULES = {"GAME_KING": ("kingRules", KingRules), "GAME_SASAKKI": ("sasakkiRules", SasakkiRules)}


def random_table(deals, *, is_migrated=True):
    seats = [{"playerId": name} for name in random.sample(PLAYERS, 4)]
    window = random.choice(["0s", "0.02s"])
    # The long clock runs out only on a replica that believes its own wrong time.
    timing = {"turnTimeout": random.choice(["0s", "55s"]), "autoDeal": "0s", "botDelay": "0.01s"}
    timing |= {"interruptWindow": window, "revealWindow": window}
    if random.random() < 0.25:
        seats[random.randrange(4)] = random.choice([*BOTS, *[STRONG] * is_migrated])
    elif random.random() < 0.1:
        seats[random.randrange(4)], timing["turnTimeout"] = {"playerId": ABSENT}, "0.3s"
    game = random.choice(["GAME_KING", "GAME_SASAKKI"])
    request = {"game": game, "seats": seats, "timing": timing}
    if is_migrated and random.random() < 0.5:
        name, message = RULES[game]
        request[name] = _random_rules(message)
    return request | {"dealCount": random.randint(1, deals)}


def _random_rules(message):
    rules = {field.json_name: True for field in message.DESCRIPTOR.fields if random.random() < 0.5}
    if "makeKingTricks" in rules:
        rules["makeKingTricks"] = random.randint(10, 13)
    return rules

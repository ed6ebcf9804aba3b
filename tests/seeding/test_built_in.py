"""Every ready-made position, played on a real server. These test the rules, one by one."""

import grpc
import pytest

from cardtable.errors import Reason, Refusal
from cardtable.games.king.rules import KingRules
from cardtable.games.sasakki.rules import SasakkiRules
from cardtable.seeding.catalog import DIRECTORY, built_in
from cardtable.seeding.loading import Player, load
from cardtable.seeding.nodes import PositionError
from cardtable.seeding.position import read_position
from cardtable.wire.encoding.descriptors import RPCS
from cardtable.wire.games.registry import read_game
from tests.support.caller import SERVICE
from tests.support.errors import Refused
from tests.support.waiting import PATIENCE

QUEEN = """\
game: king
firstSeat: 0
hands: [KS, QS 3S]
moves: [no-queens, KS]
expect:
"""


@pytest.fixture
def call(replicas):
    """Over gRPC, which costs a client far less. `test_command.py` loads seeds over REST."""
    portal = replicas[0].caller()

    async def over_grpc(name, request, player_id):
        rpc = next(rpc for rpc in RPCS if rpc.name == name)
        method = replicas[0].channel.unary_unary(f"/{SERVICE}/{name}")
        metadata = list(portal.acting_as(player_id).headers.items())
        try:
            reply = method(request.SerializeToString(), metadata=metadata, timeout=PATIENCE)
        except grpc.RpcError as error:
            refused = Refused.from_grpc(error)
            raise Refusal(Reason[refused.reason], refused.detail) from None
        return rpc.response.FromString(reply)

    return over_grpc


@pytest.mark.parametrize("name", sorted(path.stem for path in DIRECTORY.glob("*.yaml")))
async def test_seed(name, call):
    seed = read_position((DIRECTORY / f"{name}.yaml").read_text("utf-8"), f"{name}.yaml")
    legal, allowed, refused, table, events = seed.expectations
    assert seed.description
    assert legal or allowed or refused or table.value or events, "it expects nothing"
    assert not (await load(seed, call)).HasField("deadline")


def test_every_house_rule_has_a_seed():
    rules = [read_game(seed.settings).rules._asdict() for seed in built_in().values()]
    used = {name for each in rules for name, on in each.items() if on}
    assert used == {*KingRules._fields, *SasakkiRules._fields}


@pytest.mark.parametrize(
    ("expectation", "message"),
    [
        ("legal: {1: [QS, 3S]}", "seat 1's legal moves are [play QS]"),
        ("legal: {1: []}", "seat 1's legal moves are [play QS]"),
        ("allowed: [3S]", "play 3S is not legal"),
        ("refused: {QS: MUST_TRUMP}", "seat 1 tried to play QS and was accepted"),
        ("refused: {3S: MUST_TRUMP}", "refused with MUST_PLAY_PENALTY_CARD"),
        ("table: {toAct: 2}", "table.toAct is 1, not 2"),
        ("table: {toAct: absent}", "table.toAct is 1, not absent"),
        ("table: {window: {}}", "table.window is absent"),
        ("table: {king: {trick: []}}", "table.king.trick is [{"),
        ("table: {king: {trick: [{card: 2c}]}}", 'table.king.trick[0].card is "KS", not "2C"'),
        ("events: [trickWon: {}]", "events is []"),
    ],
)
async def test_an_expectation_that_is_not_met_fails_with_its_line(call, expectation, message):
    with pytest.raises(PositionError, match=r"^mine\.yaml:6: ") as caught:
        await load(read_position(f"{QUEEN}  {expectation}", "mine.yaml"), call)
    assert message in str(caught.value)


async def test_chosen_players_are_seated_and_can_be_put_on_autopilot(call):
    players = [Player(name, name.title()) for name in ("ann", "bob", "cem", "dua")]
    table = await load(read_position(QUEEN, "mine.yaml"), call, players, autopilot=[0, 2, 3])
    assert [seat.display_name for seat in table.seats] == ["Ann", "Bob", "Cem", "Dua"]
    assert [seat.autopilot for seat in table.seats] == [True, False, True, True]

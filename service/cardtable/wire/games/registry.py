"""The codec of each game in `cardtable.games.registry`."""

from importlib import import_module
from typing import Any

from cardtable.errors import invalid
from cardtable.games.cards import in_words
from cardtable.games.game import DealResult, Game
from cardtable.games.registry import GAMES
from cardtable.wire.games.codec import GameCodec
from cardtable.wire.gen import service_pb2, table_pb2

CODECS: dict[type[Game], GameCodec[Any, Any, Any]] = {
    game: import_module(f"cardtable.wire.games.{key}").CODEC for key, game in GAMES.items()
}
BY_NUMBER: dict[int, GameCodec[Any, Any, Any]] = {codec.number: codec for codec in CODECS.values()}


def codec_of(game: Game) -> GameCodec[Any, Any, Any]:
    return CODECS[type(game)]


def read_game_number(number: int) -> GameCodec[Any, Any, Any]:
    if number in BY_NUMBER:
        return BY_NUMBER[number]
    found = f"game has the unknown value {number}" if number else "game is not set"
    names = (table_pb2.Game.Name(codec.number) for codec in CODECS.values())
    raise invalid("game", f"{found}: use {in_words(names, 'or')}")


def read_game(
    message: service_pb2.CreateTableRequest | service_pb2.QuickJoinRequest | table_pb2.Table,
) -> Game:
    """The game that a message names, with its house rules."""
    codec = read_game_number(message.game)
    game: Game = codec.game(getattr(message, f"{codec.field}_rules"))
    for other in CODECS.values():
        if other is not codec and message.HasField(f"{other.field}_rules"):  # type: ignore[arg-type]
            field = f"{other.field}Rules"
            raise invalid(field, f"{field} does not apply to {game.name}")
    return game


def result_message(game: Game, deal_number: int, result: DealResult) -> table_pb2.DealResult:
    message = table_pb2.DealResult(deal_number=deal_number, scores=result.scores)
    codec_of(game).write_result(result, message)
    return message

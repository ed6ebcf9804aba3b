"""The OpenAPI document's examples, by message name. Tests check them against their schemas."""

from typing import Any

from cardtable.errors import Reason, Refusal

_TIME = "2030-01-31T18:00:00Z"
_HASH = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"
_NEXT_HASH = "60303ae22b998861bce3b28f33eec1be758a213c86c93c076dbe9f558c11c752"
_PLAY = {"kind": "MOVE_KIND_PLAY", "cards": ["4C"]}
_SEAT = {"autopilot": False, "left": False, "botMoveCount": 0, "cardCount": 13, "score": 0}
_BOT = {"playerId": "", "displayName": "", "bot": "BOT_STEADY", **_SEAT}
_PENALTIES = ("NO_TRICKS", "NO_HEARTS", "NO_QUEENS", "NO_BOYS", "NO_LAST_TWO", "NO_KING")

# The examples of requests leave out `requestId` and `turnNumber`, so that they work as they stand.
EXAMPLES: dict[str, dict[str, Any]] = {
    "IssueTokenRequest": {"playerId": "ayse", "displayName": "Ayşe", "ttl": "3600s"},
    "BanPlayerRequest": {"playerId": "mallory", "ttl": "86400s"},
    "UnbanPlayerRequest": {"playerId": "mallory"},
    "RenamePlayerRequest": {"playerId": "ayse", "displayName": "Ayşe K."},
    "ErasePlayerRequest": {"playerId": "mallory"},
    "CreateTableRequest": {
        "game": "GAME_KING",
        "seats": [{"playerId": "ayse", "displayName": "Ayşe"}, *[{"bot": "BOT_STEADY"}] * 3],
        "timing": {"turnTimeout": "0s"},
    },
    "JoinTableRequest": {"displayName": "Ayşe"},
    "QuickJoinRequest": {"game": "GAME_SASAKKI", "displayName": "Ayşe"},
    "JoinByCodeRequest": {"code": "K7MP-4XCE", "displayName": "Ayşe"},
    "RematchRequest": {},
    "LeaveTableRequest": {},
    "DealRequest": {"entropy": "any words"},
    "DeclareContractRequest": {"contract": "CONTRACT_TRUMP", "trumpSuit": "SUIT_SPADES"},
    "PlayRequest": {"cards": ["10H"]},
    "PassRequest": {},
    "InterruptRequest": {"cards": ["8C", "8S"]},
    "RevealRequest": {},
    "ClaimRedealRequest": {},
    "SetAutopilotRequest": {"enabled": True},
    "PauseTableRequest": {},
    "ResumeTableRequest": {},
    "UpdateTableRequest": {"timing": {"turnTimeout": "60s"}, "labels": {"round": "2"}},
    "ReplacePlayerRequest": {"seat": 1, "playerId": "minjun", "displayName": "민준"},
    "CloseTableRequest": {},
    "Move": _PLAY,
    "TableEvent": {
        "version": 8,
        "time": _TIME,
        "moved": {
            "seat": 3,
            "move": {"kind": "MOVE_KIND_PLAY", "cards": ["9C"]},
            "actor": "ACTOR_BOT",
            "viaPortal": False,
        },
    },
    "Table": {
        "id": "opaque-id",
        "game": "GAME_KING",
        "dealCount": 20,
        "kingRules": {"mustRaiseTrump": True},
        "timing": {"turnTimeout": "30s", "botDelay": "1s"},
        "visibility": "VISIBILITY_PRIVATE",
        "managed": False,
        "hideProofs": False,
        "createTime": _TIME,
        "status": "TABLE_STATUS_PLAYING",
        "version": 8,
        "cursor": "opaque-cursor",
        "turnNumber": 3,
        "seats": [
            {"playerId": "ayse", "displayName": "Ayşe", **_SEAT},
            _BOT,
            _BOT,
            {**_BOT, "botMoveCount": 2, "cardCount": 12},
        ],
        "dealNumber": 1,
        "toAct": 0,
        "deadline": "2030-01-31T18:00:30Z",
        "serverTime": _TIME,
        "commitment": _HASH,
        "nextCommitment": _NEXT_HASH,
        "dealResults": [],
        "king": {
            "declarer": 3,
            "contract": "CONTRACT_NO_TRICKS",
            "trick": [{"seat": 3, "card": "9C"}],
            "tricksWon": [0, 0, 0, 0],
            "points": [0, 0, 0, 0],
            "penaltiesLeft": [3, 3, 3, 2],
            "trumpsLeft": [2, 2, 2, 2],
            "contractsLeft": [
                {"contract": f"CONTRACT_{name}", "count": 1 if name == "NO_TRICKS" else 2}
                for name in _PENALTIES
            ],
        },
        "you": {
            "seat": 0,
            "hand": ["4C", "JC", "3D", "7D", "KD", "2H", "5H", "10H", "AH", "3S", "6S", "9S", "QS"],
            "legalMoves": [_PLAY, {**_PLAY, "cards": ["JC"]}],
        },
        "labels": {},
    },
}

# One for each HTTP status that a call can fail with.
REFUSALS = (
    Refusal(Reason.INVALID_REQUEST, 'cards must be a list, not "QS"', field="cards"),
    Refusal(Reason.TOKEN_EXPIRED, "The token has expired: get a new one"),
    Refusal(Reason.NOT_SEATED, "You have no seat at this table"),
    Refusal(Reason.TABLE_NOT_FOUND, "There is no such table"),
    Refusal(Reason.MUST_FOLLOW_SUIT, "You hold clubs, so you must play one: 4C or JC"),
    Refusal(Reason.REQUEST_TOO_LARGE, "The request is larger than 64 KiB", limit="size"),
    Refusal(
        Reason.RATE_LIMITED, "A player may make 20 calls a second: slow down", limit="playerRate"
    ),
    Refusal(Reason.INTERNAL, "Something went wrong on our side", errorId="5f0c2a9e41d7"),
    Refusal(Reason.SHUTTING_DOWN, "This replica is stopping: try again, to reach another"),
)

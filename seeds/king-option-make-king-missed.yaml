description: One trick short of makeKingTricks, the deal is scored as usual and the match goes on.
game: king
kingRules: {makeKingTricks: 12}
firstSeat: 0
hands: [4H-AH 2S 3S, 2H 3H 4S-AS, 2C-AC, 2D-AD]
moves: [trump hearts, AH, 2H, 2C, 2D, KH, 3H, play on]
expect:
  table:
    status: ready
    dealResults: [{scores: [550, 100, 0, 0], king: {madeKing: absent}}]

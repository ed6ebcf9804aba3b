description: With makeKingTricks, eleven tricks in one deal make King, which wins the match at once.
game: king
kingRules: {makeKingTricks: 11}
firstSeat: 0
hands: [4H-AH 2S 3S, 2H 3H 4S-AS, 2C-AC, 2D-AD]
moves: [trump hearts, AH, 2H, 2C, 2D, KH, 3H, play on]
expect:
  table:
    status: finished
    dealCount: 20
    dealResults: [{scores: [550, 100, 0, 0], king: {madeKing: 0}}]
    result: {endReason: completed, winners: [0]}

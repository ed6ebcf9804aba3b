description: A short match is over, and the highest total has won it.
game: king
dealCount: 1
firstSeat: 0
hands: [2C-AC, 2D-AD, 2H-AH, 2S-AS]
moves: [trump hearts, play on]
expect:
  refused: {0 plays 2C: TABLE_ENDED}
  table:
    status: finished
    result: {endReason: completed, scores: [0, 0, 650, 0], winners: [2]}

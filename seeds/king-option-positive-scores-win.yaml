description: With positiveScoresWin, both seats above zero win.
game: king
kingRules: {positiveScoresWin: true}
dealCount: 1
firstSeat: 0
hands: [4H-AH 2S 3S, 2H 3H 4S-AS, 2C-AC, 2D-AD]
moves: [trump hearts, AH, 2H, 2C, 2D, KH, 3H, play on]
expect:
  table:
    result: {scores: [550, 100, 0, 0], winners: [0, 1]}

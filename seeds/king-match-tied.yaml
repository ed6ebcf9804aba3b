description: Players who tie for the highest total share the win.
game: king
dealCount: 1
firstSeat: 0
hands: [2C-AC, 2D-AD, 2H-AH, 2S-AS]
moves: [no-king, 2C, 2D, KH, 2S]
expect:
  events:
    - trickWon: {seat: 0}
    - dealFinished: {}
    - tableEnded: {result: {scores: [-320, 0, 0, 0], winners: [1, 2, 3]}}

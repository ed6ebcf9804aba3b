description: Each king or jack costs 60, and No Boys ends with the trick that takes the last.
game: king
firstSeat: 0
hands: [2C-AC, 2D-AD, 2H-AH, 2S-AS]
moves: [no-boys, KC, KD, KH, KS, JC, JD, JH, JS]
expect:
  events:
    - trickWon: {seat: 0, points: -240}
    - dealFinished: {result: {scores: [-480, 0, 0, 0]}}

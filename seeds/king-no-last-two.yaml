description: In No Last Two the first eleven tricks are free, and the twelfth costs 180.
game: king
firstSeat: 0
hands: [2C-AC, 2D-AD, 2H-AH, 2S-AS]
moves: [no-last-two, play on 48]
expect:
  events:
    - trickWon: {seat: 0, points: -180}
  table:
    king: {tricksWon: [12, 0, 0, 0], points: [-180, 0, 0, 0]}

description: In No Hearts each heart costs 30, and once one has been played hearts may be led.
game: king
firstSeat: 0
hands:
  0: AC 2H 3S
  1: KH, no clubs
  2: QH, no clubs
  3: 2C
moves: [no-hearts, AC, KH, QH, 2C]
expect:
  allowed: [2H, 3S]
  events:
    - trickWon: {seat: 0, points: -60}

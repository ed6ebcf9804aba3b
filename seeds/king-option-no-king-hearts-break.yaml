description: With noKingHeartsBreak, hearts may be led in No King once one has been played.
game: king
kingRules: {noKingHeartsBreak: true}
firstSeat: 0
hands:
  0: AC 2H 3S
  1: 9H, no clubs
  2: 2C KH
  3: 3C
moves: [no-king, AC, 9H, 2C, 3C]
expect:
  allowed: [2H, 3S]

description: With noKingHeartsBreak, hearts may still not be led before one has been played.
game: king
kingRules: {noKingHeartsBreak: true}
firstSeat: 0
hands:
  0: 2H 3S
moves: [no-king]
expect:
  allowed: [3S]
  refused: {2H: LEAD_NOT_ALLOWED}

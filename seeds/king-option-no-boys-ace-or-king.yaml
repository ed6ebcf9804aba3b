description: With noBoysAceOrKing, a player who cannot follow suit must discard an ace or a king.
game: king
kingRules: {noBoysAceOrKing: true}
firstSeat: 0
hands:
  0: 5C KH KS AD AS
  1: KD JS AH, no clubs
moves: [no-boys, 5C]
expect:
  legal: {1: [KD, AH]}
  refused: {JS: MUST_PLAY_PENALTY_CARD}

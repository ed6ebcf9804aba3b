description: In No Boys, a player who cannot follow suit must discard a king or a jack.
game: king
firstSeat: 0
hands:
  0: 5C KH KS JD JH
  1: KD JS AH, no clubs
moves: [no-boys, 5C]
expect:
  legal: {1: [KD, JS]}
  refused: {AH: MUST_PLAY_PENALTY_CARD}

description: In No Boys, a king or a jack must fall under a higher card; a player with both chooses.
game: king
firstSeat: 0
hands:
  0: AS
  1: KS JS 3S
moves: [no-boys, AS]
expect:
  legal: {1: [JS, KS]}
  refused: {3S: MUST_PLAY_PENALTY_CARD}

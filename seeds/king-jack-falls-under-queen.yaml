description: In No Boys a queen makes the jack fall, but not the king.
game: king
firstSeat: 0
hands:
  0: 2S
  1: QS
  2: KS JS 3S
moves: [no-boys, 2S, QS]
expect:
  legal: {2: [JS]}
  refused: {KS: MUST_PLAY_PENALTY_CARD}

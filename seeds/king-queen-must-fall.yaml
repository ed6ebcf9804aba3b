description: In No Queens, a queen must fall when a higher card of her suit is in the trick.
game: king
firstSeat: 0
hands:
  0: KS
  1: QS 3S AS 4D
moves: [no-queens, KS]
expect:
  legal: {1: [QS]}
  refused:
    3S: MUST_PLAY_PENALTY_CARD
    AS: MUST_PLAY_PENALTY_CARD
    4D: MUST_FOLLOW_SUIT

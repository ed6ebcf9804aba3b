description: A player who holds the suit led must play it, high or low.
game: king
firstSeat: 0
hands:
  0: 9C
  1: 4C JC AS, no other clubs
moves: [no-tricks, 9C]
expect:
  legal: {1: [4C, JC]}
  refused: {AS: MUST_FOLLOW_SUIT}
  table:
    king: {trick: [{seat: 0, card: 9C}]}

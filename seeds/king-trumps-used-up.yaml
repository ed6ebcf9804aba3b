description: A player who has declared two trump contracts has only penalties left.
game: king
earlier: [0 declares trump hearts, 0 declares trump hearts]
firstSeat: 0
expect:
  legal: {0: [no-tricks, no-hearts, no-queens, no-boys, no-last-two, no-king]}
  refused: {trump spades: CONTRACT_NOT_AVAILABLE}
  table:
    king: {trumpsLeft: [0, 2, 2, 2]}

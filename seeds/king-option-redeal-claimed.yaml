description: A claim makes the deal void, and its contract goes back to the declarer.
game: king
kingRules: {redealWithoutHonours: true}
firstSeat: 0
hands: [AC, 2C 3C 2D-7D 2H-4H 9S 10S]
moves: [trump spades, AC, 1 claims a redeal]
you: 1
expect:
  events: [dealVoided: {dealNumber: 1, cause: no-honours, seat: 1}]
  table:
    status: ready
    dealResults: []
    king: {trumpsLeft: [2, 2, 2, 2], voidCause: no-honours}

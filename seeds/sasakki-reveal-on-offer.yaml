description: Before the first lead, a holder of a red ten may reveal, in the window or after it.
game: sasakki
timing: {revealWindow: 10s}
you: 1
firstSeat: 0
hands:
  1: 10H
  3: 10D
expect:
  legal: {1: [reveal], 2: [], 3: [reveal]}
  refused: {2 reveals: CANNOT_REVEAL}
  table: {window: {kind: reveal}, sasakki: {redSeats: []}}

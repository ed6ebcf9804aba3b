description: Each queen costs 100, and No Queens ends with the trick that takes the last.
game: king
firstSeat: 0
hands:
  0: QC
  1: QD, no clubs
  2: QH, no clubs
  3: QS, no clubs
  # With three seats void, seat 0 holds every club.
moves: [no-queens, QC, QD, QH, QS]
expect:
  events:
    - trickWon: {seat: 0, points: -400}
    - dealFinished: {result: {scores: [-400, 0, 0, 0], king: {declarer: 0, contract: no-queens}}}
  legal: {0: []}
  refused: {0 plays 2C: WRONG_PHASE}
  table: {status: ready, toAct: absent}

description: A lone red player who is first out takes 1 from each of the others, doubled by a reveal.
game: sasakki
dealCount: 1
firstSeat: 0
hands:
  0: 3C-QC 10H 10D
moves: [0 reveals, 3C-QC, pass, pass, pass, 10H 10D]
expect:
  table:
    status: finished
    dealResults: [{sasakki: {redSeats: [0], multiplier: 2}}]
    result: {scores: [6, -2, -2, -2], winners: [0]}

description: Nobody scores if the lone red player is second or third out, and a tied match is shared.
game: sasakki
dealCount: 1
firstSeat: 0
hands:
  0: 3S-AS
  1: 3C-QC 10H 10D
moves: [3S-AS, pass, pass, pass, 3C-QC, pass, pass, 10H 10D]
expect:
  table:
    result: {scores: [0, 0, 0, 0], winners: [0, 1, 2, 3]}

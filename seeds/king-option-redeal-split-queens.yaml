description: With redealSplitQueens, a No Queens deal in which each player takes one queen is void.
game: king
kingRules: {redealSplitQueens: true}
firstSeat: 0
hands:
  - AC 2C 2D 3D QH 4H 4S
  - QC AD 4D 2H 3H 5S
  - 3C QD 5D AH 5H 2S QS
  - 4C 6D 7D 6H 7H AS 3S
moves: [no-queens, AC, QC, 3C, 4C, 2D, AD, QD, 6D, 2H, AH, 6H, QH, QS, AS, 4S, 5S]
you: 0
expect:
  events: [trickWon: {seat: 3}, dealVoided: {cause: split-queens, seat: absent}]
  table:
    status: ready
    dealResults: []
    king: {points: [0, 0, 0, 0], penaltiesLeft: [3, 3, 3, 3]}

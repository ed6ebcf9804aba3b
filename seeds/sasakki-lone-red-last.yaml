description: A lone red player who is left with cards pays 1 to each of the others.
game: sasakki
firstSeat: 0
hands:
  0: 3S-AS
  1: 3C-AC
  2: 3D-9D JD-AD AH
moves: [3S-AS, pass, pass, pass, 3C-AC, pass, pass, 3D-9D, pass, JD-AD, pass, AH]
expect:
  table:
    dealResults: [{scores: [1, 1, 1, -3], sasakki: {finishOrder: [0, 1, 2], redSeats: [3]}}]

description: Partners who go out first and third score 1 each, and the end shows the sides.
game: sasakki
firstSeat: 0
hands: [3C-AC, 3H-AH, 3S-AS, 3D-AD]
moves: [3C-AC, pass, pass, pass, 3H-AH, pass, pass, 3S-AS]
expect:
  table:
    dealResults: [{scores: [1, -1, 1, -1]}]
    sasakki: {redSeats: [1, 3]}

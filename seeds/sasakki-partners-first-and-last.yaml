description: Nobody scores if both opponents go out before the partner of the first out.
game: sasakki
firstSeat: 0
hands: [3D-AD, 3C-AC, 3S-AS, 3H-AH]
moves: [3D-AD, pass, pass, pass, 3C-AC, pass, pass, 3S-AS]
expect:
  table:
    dealResults: [{scores: [0, 0, 0, 0], sasakki: {finishOrder: [0, 1, 2], redSeats: [0, 3]}}]

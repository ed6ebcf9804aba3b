description: The player of an interrupt pair may add the fourth card.
game: sasakki
firstSeat: 0
hands:
  0: 8S
  2: 8C 8D 8H
moves: [8S, 2 interrupts 8C 8D]
expect:
  allowed: [2 interrupts 8H, 2 plays 8H]

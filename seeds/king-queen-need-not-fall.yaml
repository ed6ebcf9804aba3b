description: A higher card of another suit does not make a queen fall.
game: king
firstSeat: 0
hands:
  0: JS QC QD QH
  1: AD, no spades
  2: QS 3S, no other spades
moves: [no-queens, JS, AD]
expect:
  legal: {2: [3S, QS]}

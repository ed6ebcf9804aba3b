description: The highest trump wins the trick, which scores 50.
game: king
firstSeat: 0
hands:
  0: AC
  1: 3S, no clubs
  2: 2S, no clubs
  3: KC
moves: [trump spades, AC, 3S, 2S, KC]
expect:
  events:
    - trickWon: {seat: 1, points: 50}
  table: {toAct: 1}

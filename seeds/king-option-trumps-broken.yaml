description: With trumpsMustBreak, trumps may be led once one has been played.
game: king
kingRules: {trumpsMustBreak: true}
firstSeat: 0
hands:
  0: AC
  1: 2S AS 4D, no clubs
  2: 2C
  3: 3C
moves: [trump spades, AC, 2S, 2C, 3C]
expect:
  allowed: [1 plays AS, 1 plays 4D]

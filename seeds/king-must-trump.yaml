description: A player who cannot follow suit must play a trump, even one that cannot win.
game: king
firstSeat: 0
hands:
  0: AC
  1: KS, no clubs
  2: 2S AS 4D, no clubs or other spades
moves: [trump spades, AC, KS]
expect:
  legal: {2: [2S, AS]}
  refused: {4D: MUST_TRUMP}
  table:
    king: {contract: trump, trumpSuit: spades, trumpsLeft: [1, 2, 2, 2]}

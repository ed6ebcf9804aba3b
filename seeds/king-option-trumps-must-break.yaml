description: With trumpsMustBreak, no trump may be led until one has been played.
game: king
kingRules: {trumpsMustBreak: true}
firstSeat: 0
hands:
  0: 3S-AS 4D
moves: [trump spades]
expect:
  legal: {0: [4D]}
  refused: {AS: LEAD_NOT_ALLOWED}

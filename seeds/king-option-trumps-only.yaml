description: With trumpsMustBreak, a leader who holds only trumps may lead one.
game: king
kingRules: {trumpsMustBreak: true}
firstSeat: 0
hands:
  0: 2S-AS
moves: [trump spades]
expect:
  allowed: [2S, AS]
